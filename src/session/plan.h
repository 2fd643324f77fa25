#pragma once

#include "measure/cell.h"
#include "scenario/scenario.h"

namespace stockbench {

struct Plan {
  std::vector<Cell> cells;
  int64_t repeat = 1;
  std::vector<std::string> warnings;  // as of settings that have no effect
};

// Flags beat a case's settings, which beat the file's. With no strategies named, every case runs.
// Throws InputError.
Plan make_plan(const Scenario& scenario, const std::vector<std::string>& strategies, const Sweeps& flags,
               std::optional<int64_t> repeat);

}  // namespace stockbench
