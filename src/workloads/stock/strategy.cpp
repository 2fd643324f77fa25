#include "workloads/stock/strategy.h"

#include <algorithm>

#include "base/assert.h"

namespace stockbench {
namespace {

std::vector<StrategyInfo>& registry() {
  static std::vector<StrategyInfo> strategies;
  return strategies;
}

class Stateless : public Strategy {
 public:
  explicit Stateless(Outcome (*function)(Buyer&)) : attempt_(function) {}
  Outcome attempt(Buyer& buyer) override { return attempt_(buyer); }

 private:
  Outcome (*attempt_)(Buyer&);
};

}  // namespace

Registration::Registration(StrategyInfo info) {
  const auto place = std::ranges::lower_bound(registry(), info.name, {}, &StrategyInfo::name);
  STOCKBENCH_ASSERT(place == registry().end() || place->name != info.name);
  registry().insert(place, std::move(info));
}

const std::vector<StrategyInfo>& built_in_strategies() { return registry(); }

StrategyFactory stateless(Outcome (*attempt)(Buyer&)) {
  return [attempt](Instance&) { return std::make_unique<Stateless>(attempt); };
}

}  // namespace stockbench
