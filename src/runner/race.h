#pragma once

#include <functional>

#include "history/history.h"
#include "model/observed.h"
#include "shop/strategy.h"

namespace stockbench {

// One finished run, not yet judged. Every request that started has an outcome.
struct Race {
  Shop shop;
  std::unique_ptr<History> history;
  HistoryView view;
  Observed state;
  Nanos length{};
  Nanos client_cpu{};
  std::optional<Nanos> fault_time;
  std::optional<int64_t> server_deadlocks;
  std::optional<std::string> innodb_status;  // if there were deadlocks, and the account may see it
};

// Called many times a second with the share of the run that is done.
using OnProgress = std::function<void(double)>;

// Sets the shop up, runs its instances as child processes, and reads what they left. Throws Error.
Race run_race(const Settings& settings, const StrategyInfo& strategy, std::shared_ptr<const Service> service,
              Servers& servers, const OnProgress& on_progress = {});

// MySQL connections over all instances.
int64_t connections_needed(const Settings& settings, const StrategyInfo& strategy);
// Raises the limit on open files as far as it goes, and throws EnvironmentError if that is too few.
void require_open_files(const Settings& settings, const StrategyInfo& strategy, int64_t service_urls);

}  // namespace stockbench
