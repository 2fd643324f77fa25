#pragma once

#include "scenario/scenario.h"
#include "shop/strategy.h"

namespace stockbench {

// One strategy with one value of each setting. A run is one repeat of it.
struct Cell {
  std::string scenario;
  std::string name;  // its case's
  StrategyRef strategy;
  Settings settings;
  Values given = {};
  std::set<Verdict> expect = {};
  std::vector<Limit> limits = {};
  std::shared_ptr<const Service> service = {};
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

// A built-in strategy by name, or a Lua script by path.
StrategyRef find_strategy(const std::string& name, const fs::path& folder = {});

}  // namespace stockbench
