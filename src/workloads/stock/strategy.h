#pragma once

#include <functional>

#include "model/verdict.h"
#include "workload/workload.h"

namespace stockbench {

class StockFixture;

// One object for each instance, called by all of its buyer threads at once.
class Strategy {
 public:
  virtual ~Strategy() = default;
  // As Client::attempt.
  virtual Outcome attempt(Buyer& buyer) = 0;
};

using StrategyFactory = std::function<std::unique_ptr<Strategy>(Instance&)>;

struct StrategyInfo {
  std::string name;
  std::string summary;
  std::string guarantee;
  std::vector<std::string> known_as = {};  // other names that a user may try, for a suggestion
  std::vector<std::string> protocol = {};  // one sale, as it is sent; a test holds it to that

  int position = 1000;                // in the default scenario, which has a case for every strategy
  Verdict expect = Verdict::correct;  // there
  bool is_control = false;            // as in WorkloadTraits
  // From the colour-blind-safe sets of Paul Tol and of Okabe and Ito. Near colours have different markers.
  std::optional<ChartStyle> style = {};

  SettingUse settings = {};
  StrategyFactory create = {};
  bool needs_redis = false;
  bool branches_on_ids = false;  // as when it draws a random number from the request's id
  // For other needs.
  std::function<void(const Settings&, Needs&)> adjust_needs = {};
  std::string stock_columns = {};  // added to the stock table
  // For one that keeps the stock its own way.
  std::function<std::unique_ptr<StockFixture>(const RunContext&, Servers&)> fixture = {};
  // Throws InputError for settings that it cannot run.
  std::function<void(const Settings&)> check = {};
};

// A constant of this type at the end of a file in strategies/ makes its strategy known.
struct Registration {
  explicit Registration(StrategyInfo info);
};

// In the order of their names.
const std::vector<StrategyInfo>& built_in_strategies();

// `create` for a strategy that keeps nothing between attempts.
StrategyFactory stateless(Outcome (*attempt)(Buyer&));

// `create` for one that does.
template <class T>
std::unique_ptr<Strategy> make_strategy(Instance& instance) {
  if constexpr (std::is_constructible_v<T, Instance&>) {
    return std::make_unique<T>(instance);
  } else {
    return std::make_unique<T>();
  }
}

}  // namespace stockbench
