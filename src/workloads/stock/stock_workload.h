#pragma once

#include "workloads/stock/strategy.h"

namespace stockbench {

// A built-in strategy as a workload.
WorkloadRef make_stock_workload(const StrategyInfo& strategy);

// The text of the scenario `default`, which has a case for each strategy.
std::string default_scenario_toml();

}  // namespace stockbench
