#pragma once

#include "scenario/scenario.h"
#include "workload/workload.h"

namespace stockbench {

// One workload with one value of each setting. A run is one repeat of it.
struct Cell {
  std::string scenario;
  std::string name;  // its case's
  WorkloadRef workload;
  Settings settings;
  Values given = {};
  std::set<Verdict> expect = {};
  std::vector<Limit> limits = {};

  Needs needs() const { return workload->needs(settings); }
};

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
