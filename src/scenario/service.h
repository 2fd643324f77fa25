#pragma once

#include <string>
#include <vector>

#include "base/clock.h"

namespace stockbench {

// A scenario's [service] table: how to buy from the user's own service, and how to see what it did.
struct Service {
  // An answer matches if its status is listed and its JSON has one of the values; either may be left out.
  struct Rule {
    std::vector<int64_t> statuses;
    std::string pointer;              // RFC 6901
    std::vector<std::string> values;  // as JSON text

    bool given() const { return !statuses.empty() || !values.empty(); }
  };

  std::vector<std::string> urls;
  std::string method = "POST";
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  std::string ca_file;
  Nanos timeout = 30s;
  Rule sold, sold_out, refused;

  std::vector<std::string> reset;
  std::string remaining;
  std::string count_orders;
  std::string list_buyers;
};

}  // namespace stockbench
