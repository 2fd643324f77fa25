#include "shop/strategy.h"

#include <algorithm>

#include "base/errors.h"
#include "base/suggestion.h"
#include "base/text.h"

namespace stockbench {
namespace {

std::vector<StrategyRef>& registry() {
  static std::vector<StrategyRef> strategies;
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
  if (place != registry().end() && (*place)->name == info.name)
    throw std::logic_error("two strategies are " + info.name);
  registry().insert(place, std::make_shared<StrategyInfo>(std::move(info)));
}

const std::vector<StrategyRef>& built_in_strategies() { return registry(); }

StrategyRef built_in_strategy(std::string_view name) {
  std::vector<std::string> names;
  for (const StrategyRef& strategy : registry()) {
    if (strategy->name == canonical_name(name)) return strategy;
    if (std::ranges::count(strategy->known_as, canonical_name(name)) > 0) {
      throw InputError("unknown strategy '{}'; did you mean '{}'?", one_line(name), strategy->name);
    }
    names.push_back(strategy->name);
  }
  if (name.find_first_of("./") != std::string_view::npos) {
    throw InputError("'{}' is not a strategy; your own SQL goes in a Lua script, whose name ends in .lua",
                     shortened(one_line(name), 60));
  }
  throw InputError("{}", unknown_name("strategy", name, names));
}

std::function<std::unique_ptr<Strategy>(Instance&)> stateless(Outcome (*attempt)(Buyer&)) {
  return [attempt](Instance&) { return std::make_unique<Stateless>(attempt); };
}

}  // namespace stockbench
