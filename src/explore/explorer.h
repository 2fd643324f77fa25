#pragma once

#include <thread>

#include "audit/audit.h"
#include "explore/checkpoint.h"
#include "explore/gates.h"
#include "explore/schedule.h"
#include "shop/instance.h"
#include "shop/stockroom.h"

namespace stockbench {

struct ScheduleResult {
  std::vector<ScheduleEvent> events;
  size_t moves = 0;
  Audit audit;
  int64_t deadlocks = 0;
  std::string given_up;  // why it could not be played to its end; the explorer is of no further use then
};

// Hosts every instance in this process and plays one schedule at a time against the real servers.
class Explorer {
 public:
  using Choose = std::function<size_t(const std::vector<Move>&)>;

  Explorer(const Settings& settings, const StrategyInfo& strategy, Servers& servers);

  // `thorough` as in Checkpoint::restore.
  ScheduleResult play(const Choose& choose, Time deadline, bool thorough = false);

 private:
  friend class ScheduleRun;

  Servers& servers_;
  Shop shop_;
  std::unique_ptr<Stockroom> stockroom_;
  Checkpoint checkpoint_;
  Requests requests_;
  LockTables lock_tables_;
  Gates gates_;
  History opening_history_;  // for the instances, until the first schedule
  std::vector<std::unique_ptr<Instance>> instances_;
};

}  // namespace stockbench
