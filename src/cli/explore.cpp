#include <spdlog/spdlog.h>

#include "base/interrupt.h"
#include "cli/options.h"
#include "explore/search.h"
#include "session/probe.h"
#include "session/progress.h"
#include "session/session.h"

namespace stockbench {

ExitStatus explore_command(const Options& options) {
  catch_interrupts();
  if (options.strategies.size() != 1)
    throw InputError("explore takes one --strategy: a name from `stockbench list`, or a Lua script");
  const StrategyRef strategy = find_strategy(options.strategies.front());
  Values given;
  for (const auto& [name, values] : options.sweeps()) {
    if (values.size() > 1) {
      const std::string reading = sweep_warning(setting_named(name), options.settings.at(name));
      throw InputError("explore takes one value of {}, not a list{}{}", name, reading.empty() ? "" : "; ", reading);
    }
    if (!strategy->settings.includes(setting_named(name)))
      spdlog::warn("--{} has no effect: {} does not use it", name, strategy->name);
    given[name] = values.front();
  }
  const std::vector<Settings> searches = plan_searches(*strategy, given);
  ServerOptions wanted = fitted_to({{"", "", strategy, searches.back()}}, options.servers());
  wanted.mysqld.for_search = true;

  Servers servers(wanted);
  const Json environment = describe_environment(servers, wanted, options.command_line);
  StatusLine status;
  const Exploration exploration = explore(*strategy, searches, servers, [&](int64_t schedules) {
    if (schedules % 16 == 0) status.show(counted(schedules, "schedule") + " so far");
  });
  status.clear();
  print_result(options.format == "json" ? dumped(exploration_json(exploration, environment), 2) + "\n"
                                        : exploration_text(exploration, environment));
  throw_if_interrupted();
  return exploration.witness             ? ExitStatus::finding
         : exploration.cut_short.empty() ? ExitStatus::ok
                                         : ExitStatus::cannot_judge;
}

}  // namespace stockbench
