#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "history/record.h"
#include "shop/shop.h"

namespace stockbench {

class Buyer;
class Instance;
class Servers;
class Stockroom;

// One object per instance, called by all of its buyer threads at once.
class Strategy {
 public:
  virtual ~Strategy() = default;
  // On each buyer's thread, before the race starts.
  virtual void equip(Buyer& /*buyer*/) {}
  // On that thread, before its Buyer is destroyed.
  virtual void unequip(Buyer& /*buyer*/) {}
  // One attempt at the buyer's request. `sold` and `cancelled` promise a commit; any other answer, or a thrown
  // StoreError, promises that nothing changed. The runner owns the clock and the retries.
  virtual Outcome attempt(Buyer& buyer) = 0;
};

struct StrategyInfo {
  std::string name;
  std::string summary;
  std::string guarantee;
  std::vector<std::string> known_as = {};  // other names that a user may try, for a suggestion
  std::vector<std::string> protocol = {};  // one sale, as it is sent; a test holds it to that
  SettingUse settings = {};
  std::function<std::unique_ptr<Strategy>(Instance&)> create = {};

  bool needs_redis = false;
  bool needs_whole_schema = false;  // its SQL names tables without the run's prefix
  bool needs_service = false;       // it has no pool and no tables, and is no part of `all`
  size_t stack_bytes = size_t{256} << 10;
  std::string stock_columns = {};  // added to the stock table
  // For one that keeps the stock its own way.
  std::function<std::unique_ptr<Stockroom>(Shop&, Servers&)> stockroom = {};
  // Throws InputError for settings that it cannot run.
  std::function<void(const Settings&)> check = {};
};
using StrategyRef = std::shared_ptr<const StrategyInfo>;

// A constant of this type at the end of a file in strategies/ makes its strategy known.
struct Registration {
  explicit Registration(StrategyInfo info);
};

// By name.
const std::vector<StrategyRef>& built_in_strategies();
// Throws InputError with the nearest name.
StrategyRef built_in_strategy(std::string_view name);

// `create` for a strategy that keeps nothing between attempts.
std::function<std::unique_ptr<Strategy>(Instance&)> stateless(Outcome (*attempt)(Buyer&));

template <class T>
std::unique_ptr<Strategy> make_strategy(Instance& instance) {
  if constexpr (std::is_constructible_v<T, Instance&>) {
    return std::make_unique<T>(instance);
  } else {
    return std::make_unique<T>();
  }
}

}  // namespace stockbench
