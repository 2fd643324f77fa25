#include <spdlog/spdlog.h>

#include "base/interrupt.h"
#include "cli/options.h"
#include "output/witness.h"
#include "session/catalog.h"
#include "session/probe.h"
#include "session/progress.h"
#include "session/search_plan.h"
#include "session/session.h"

namespace stockbench {
namespace {

Values single_values(const Options& options, const Workload& workload) {
  Values given;
  for (const auto& [id, values] : options.sweeps()) {
    const Setting& setting = setting_of(id);
    if (values.size() > 1) {
      const std::string reading = sweep_warning(setting, options.settings.at(id));
      throw InputError("explore takes one value of {}, not a list{}{}", setting.name(), reading.empty() ? "" : "; ",
                       reading);
    }
    if (!workload.settings().includes(id))
      spdlog::warn("--{} has no effect: {} does not use it", setting.name(), workload.name());
    given[id] = values.front();
  }
  return given;
}

}  // namespace

ExitStatus explore_command(const Options& options) {
  constexpr int64_t kSchedulesPerUpdate = 16;
  catch_interrupts();
  if (options.strategies.size() != 1) {
    throw InputError("explore takes one --strategy: a name from `stockbench list`, or a Lua script");
  }
  const WorkloadRef workload = find_workload(options.strategies.front());
  const std::vector<Settings> searches = plan_searches(*workload, single_values(options, *workload));
  ServerOptions wanted = fitted_to({{"", "", workload, searches.back()}}, options.servers());
  wanted.mysqld.for_search = true;

  Servers servers(wanted);
  const auto environment = describe_environment(servers, wanted, options.command_line);
  StatusLine status;
  const Exploration exploration = run_searches(*workload, searches, servers, [&](int64_t schedules) {
    if (schedules % kSchedulesPerUpdate == 0) status.show(counted(schedules, "schedule") + " so far");
  });
  status.clear();
  print_result(options.format == "json" ? dumped(exploration_json(exploration, environment), 2) + "\n"
                                        : exploration_text(exploration, environment));
  throw_if_interrupted();
  if (exploration.witness) return ExitStatus::finding;
  return exploration.cut_short.empty() ? ExitStatus::ok : ExitStatus::cannot_judge;
}

}  // namespace stockbench
