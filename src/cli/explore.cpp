#include <spdlog/spdlog.h>

#include "base/interrupt.h"
#include "cli/confirm_reset.h"
#include "cli/witness_file.h"
#include "explore/external/service_search.h"
#include "output/report/report.h"
#include "session/catalog.h"
#include "session/explore_plan.h"
#include "session/probe.h"
#include "session/progress.h"
#include "session/search_session.h"
#include "session/session.h"

namespace stockbench {
namespace {

constexpr Nanos kTimeForMorePreemptions = 30s;
constexpr Nanos kTimeForDebugger = 1h;

void refuse_lists(const Options& options) {
  for (const auto& [id, values] : options.sweeps()) {
    if (values.size() == 1) continue;
    const Setting& setting = setting_of(id);
    const std::string reading = sweep_warning(setting, options.settings.at(id));
    throw InputError("explore takes one value of {}, not a list{}{}", setting.name(), reading.empty() ? "" : "; ",
                     reading);
  }
}

// A scenario's own timeout is meant for a search, and would be too short for a debugger.
Nanos time_for_replay(const Options& options) {
  if (!options.settings.contains(SettingId::timeout)) return kTimeForDebugger;
  Settings given;
  setting_of(SettingId::timeout).set(given, options.sweeps().at(SettingId::timeout).front());
  return given.timeout;
}

Scenario scenario_from(const Options& options) {
  const bool names_one = options.strategies.size() == 1 && canonical_name(options.strategies.front()) != "all";
  if (!options.scenario && !names_one) {
    throw InputError("explore takes a --scenario, or one --strategy: a name from `stockbench list`, or a Lua script");
  }
  refuse_lists(options);
  Scenario scenario = options.scenario ? load_scenario(*options.scenario) : Scenario();
  if (scenario.service && !options.replay.empty()) {
    scenario.service->timeout = time_for_replay(options);
    scenario.service->start_timeout = std::max(scenario.service->start_timeout, scenario.service->timeout);
  }
  return scenario;
}

bool is_of_service(const PlannedSearch& search) {
  return search.workload->needs(search.plan.cases.front().settings).external;
}

std::vector<PlannedSearch> plan_from(const Scenario& scenario, const Options& options) {
  std::vector<std::string> warnings = scenario.warnings;
  std::vector<PlannedSearch> searches = plan_searches(scenario, options.case_flags(), warnings);
  for (const std::string& warning : warnings) spdlog::warn("{}", one_line(warning));
  if ((options.preemptions || !options.replay.empty()) && !std::ranges::all_of(searches, is_of_service))
    throw InputError("--preemptions and --replay are for a scenario with a [service]");
  return searches;
}

void keep_case_of(const WitnessFile& witness, std::vector<PlannedSearch>& searches) {
  if (searches.size() > 1)
    std::erase_if(searches, [&](const PlannedSearch& search) { return search.label != witness.label; });
  if (searches.empty())
    throw InputError("the witness is of the case '{}', which the scenario does not have", one_line(witness.label));
  searches.front().workload->check(witness.schedule.search_case.settings);
}

ServerOptions confirmed_servers(const std::vector<PlannedSearch>& searches, const Options& options) {
  std::vector<Cell> cells;
  for (const PlannedSearch& search : searches)
    cells.push_back({"", "", search.workload, search.plan.cases.front().settings});
  ServerOptions wanted = for_search(fitted_to(cells, options.servers()));
  confirm_reset(options, cells, wanted);
  if (!options.output.empty()) prepare_output_folder(options.output);
  return wanted;
}

Exploration run_one(const PlannedSearch& search, Servers& servers, const Options& options) {
  const Settings& settings = search.plan.cases.front().settings;
  const Setting& timeout = setting_of(SettingId::timeout);
  const bool has_own_limit = options.preemptions || options.every_schedule || options.settings.contains(timeout.id) ||
                             timeout.get(settings) != timeout.default_value(settings);
  SearchProgress status;
  return run_search(
      *search.workload, search.plan, servers,
      {.timeout = settings.timeout,
       .reduces = !options.every_schedule,
       .stops_at_violation = !options.every_schedule,
       .on_run = [&](const ScheduleResult&, bool is_counted) { status.note_run(is_counted); },
       .most_preemptions = options.preemptions,
       .time_for_more_preemptions = has_own_limit ? std::nullopt : std::optional(kTimeForMorePreemptions)});
}

void save_files(const std::vector<ExploredCase>& explored, const std::string& scenario, const Environment& environment,
                const Options& options) {
  fs::path folder;
  if (options.report) {
    folder = options.make_output_folder(scenario);
    write_exploration_report(explored, environment, folder);
    spdlog::info("saved report.html in {}", folder.string());
  }
  int count = 0;
  for (const ExploredCase& one : explored) {
    if (!one.exploration.witness || one.exploration.saved_schedule.is_null()) continue;
    if (folder.empty()) folder = options.make_output_folder(scenario);
    const fs::path file = folder / (++count == 1 ? "witness.json" : fmt::format("witness-{}.json", count));
    save_witness(one, file);
    spdlog::info("to run the schedule of {} again, add --replay={}", one_line(one.label), file.string());
  }
}

void print_end(const std::vector<ExploredCase>& explored, const Environment& environment, const Options& options) {
  if (options.format == "json") {
    const Json json = options.scenario ? scenario_json(explored, environment)
                                       : exploration_json(explored.front().exploration, environment);
    print_result(dumped(json, 2) + "\n");
  } else if (options.format == "junit") {
    print_result(exploration_junit(explored, environment));
  } else if (explored.size() > 1) {
    Page page(options.markup());
    page.grid(explored_grid(explored));
    print_result(page.text());
  }
}

}  // namespace

ExitStatus explore_command(const Options& options) {
  catch_interrupts();
  const Scenario scenario = scenario_from(options);
  std::vector<PlannedSearch> searches = plan_from(scenario, options);
  const std::optional<WitnessFile> witness =
      options.replay.empty() ? std::nullopt : std::optional(WitnessFile::load(options.replay));
  if (witness) keep_case_of(*witness, searches);
  const ServerOptions wanted = confirmed_servers(searches, options);
  Servers servers(wanted);
  const auto environment = describe_environment(servers, wanted, options.command_line);

  std::vector<ExploredCase> explored;
  ExitStatus status = ExitStatus::ok;
  for (const PlannedSearch& search : searches) {
    const Time start = Clock::now();
    Exploration exploration =
        witness ? replay_service(*search.workload, witness->schedule, servers, time_for_replay(options))
                : run_one(search, servers, options);
    const ExploredCase& done =
        explored.emplace_back(ExploredCase{search.label, search.expect, std::move(exploration), Clock::now() - start});
    status = worse_of(status, done.status());
    if (!is_among(options.format, {"json", "junit"}))
      print_result((explored.size() > 1 ? "\n" : "") + exploration_text(done, environment, options.markup()));
    if (interrupted()) break;
  }
  print_end(explored, environment, options);
  save_files(explored, options.scenario ? scenario.name : "explore", environment, options);
  throw_if_interrupted();
  return status;
}

}  // namespace stockbench
