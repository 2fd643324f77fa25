#pragma once

#include <map>

#include "servers/servers.h"
#include "workload/run_context.h"

namespace stockbench {

// The Redis keys of one schedule that the search can make expire. A lease is any key of the run that lives for an hour
// or less, whoever set it. A key that lives longer, such as "claimed today", is data that no request outlasts.
class Leases {
 public:
  Leases(const RunContext& run, Servers& servers) : run_(run), servers_(servers) {}

  // After a buyer's Redis command. It extends each lease past the end of the schedule, so only the search can end it.
  void track(size_t buyer, const std::vector<std::string>& command);
  // None once a lease has expired, since a schedule has one expiry at most.
  std::vector<std::string> expirable() const;
  // Returns the buyer who held it.
  size_t expire(const std::string& key);

 private:
  const RunContext& run_;
  Servers& servers_;
  std::map<std::string, size_t> holders_;
  bool one_has_expired_ = false;
};

}  // namespace stockbench
