#include <spdlog/spdlog.h>

#include "base/interrupt.h"
#include "cli/options.h"
#include "output/exploration.h"
#include "session/catalog.h"
#include "session/probe.h"
#include "session/progress.h"
#include "session/search_session.h"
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
  catch_interrupts();
  if (options.strategies.size() != 1) {
    throw InputError("explore takes one --strategy: a name from `stockbench list`, or a Lua script");
  }
  const WorkloadRef workload = find_workload(options.strategies.front());
  const SearchPlan plan = plan_search(*workload, single_values(options, *workload));
  const Settings& settings = plan.cases.front().settings;
  const ServerOptions wanted = for_search(fitted_to({{"", "", workload, settings}}, options.servers()));

  Servers servers(wanted);
  const auto environment = describe_environment(servers, wanted, options.command_line);
  SearchProgress status;
  const Exploration exploration =
      run_search(*workload, plan, servers,
                 {.timeout = settings.timeout,
                  .reduces = !options.every_schedule,
                  .stops_at_violation = !options.every_schedule,
                  .on_run = [&](const ScheduleResult&, bool is_counted) { status.note_run(is_counted); }});
  status.clear();
  print_result(options.format == "json" ? dumped(exploration_json(exploration, environment), 2) + "\n"
                                        : exploration_text(exploration, environment));
  throw_if_interrupted();
  if (exploration.witness) return ExitStatus::finding;
  return exploration.cut_short.empty() ? ExitStatus::ok : ExitStatus::cannot_judge;
}

}  // namespace stockbench
