#include "workloads/stock/stock_workload.h"

#include <algorithm>

#include "workloads/stock/redis_lock.h"
#include "workloads/stock/stock_fixture.h"

namespace stockbench {
namespace {

class StockWorkload : public Workload {
 public:
  explicit StockWorkload(const StrategyInfo& strategy)
      : Workload({strategy.name,
                  strategy.summary,
                  strategy.guarantee,
                  strategy.protocol,
                  {strategy.settings, strategy.is_control, strategy.style}}),
        strategy_(strategy) {}

  void check(const Settings& settings) const override {
    require_orders_for_user_limit(settings);
    if (strategy_.check) strategy_.check(settings);
  }

  Needs needs(const Settings& settings) const override {
    Needs needs{.redis = strategy_.needs_redis, .declares_redis_keys = true};
    // In the index of a per-user limit, the order of the users' ids decides which gap each one locks.
    const bool users_are_indexed = settings.per_user > 0 && settings.users > 1;
    needs.interchangeable_buyers = !strategy_.branches_on_ids && !users_are_indexed;
    if (strategy_.settings.includes(SettingId::lease) && settings.lease != kNoLease) needs.lease = lease_of(settings);
    if (strategy_.adjust_needs) strategy_.adjust_needs(settings, needs);
    return needs;
  }

  std::unique_ptr<Fixture> set_up(const RunContext& run, Servers& servers) const override {
    auto fixture = strategy_.fixture ? strategy_.fixture(run, servers) : make_fixture<StockFixture>(run, servers);
    fixture->set_up(strategy_);
    return fixture;
  }

 private:
  StrategyInfo strategy_;
};

}  // namespace

WorkloadRef make_stock_workload(const StrategyInfo& strategy) { return std::make_shared<StockWorkload>(strategy); }

std::string default_scenario_toml() {
  std::vector<StrategyInfo> strategies = built_in_strategies();
  std::ranges::stable_sort(strategies, {}, &StrategyInfo::position);
  std::string toml = "description = \"Every strategy, with twice as many requests as there is stock.\"\n";
  for (const StrategyInfo& strategy : strategies) {
    toml += fmt::format("\n[[case]]\nstrategy = \"{}\"\n", strategy.name);
    if (strategy.expect != Verdict::correct) toml += fmt::format("expect = [\"{}\"]\n", name_of(strategy.expect));
  }
  return toml;
}

}  // namespace stockbench
