#include <spdlog/spdlog.h>

#include "base/interrupt.h"
#include "cli/confirm_reset.h"
#include "cli/print_run.h"
#include "cli/unexpected_argument.h"
#include "output/report/report.h"
#include "results/compare.h"
#include "results/compare_pairs.h"
#include "results/result_file.h"
#include "session/catalog.h"
#include "session/session.h"

namespace stockbench {
namespace {

void refuse_to_overwrite_baseline(const Options& options) {
  std::error_code absent;
  if (fs::equivalent(options.baseline, options.output, absent) ||
      fs::equivalent(options.baseline, fs::path(options.output) / "result.json", absent)) {
    throw InputError("--output would overwrite the baseline; choose another folder");
  }
}

int64_t repeats_of(const Result& result) {
  size_t most = 1;
  for (const CellRuns& cell : cells_of(result.runs)) most = std::max(most, cell.runs.size());
  return static_cast<int64_t>(most);
}

Nanos budget_of(const Options& options) {
  const ValueType time{ValueType::Kind::duration, in_nanos(1s), in_nanos(kLongestBudget)};
  return Nanos(std::llround(time.parse("budget", options.budget.value_or("60s"))));
}

std::optional<AgainstOptions> against_options(const Options& options, const std::string& scenario) {
  if (!options.against) {
    if (options.budget)
      throw InputError("--budget needs --against, because it limits the time of a comparison. To limit the latency: {}",
                       kHowToLimitLatency);
    if (options.threshold && options.baseline.empty())
      throw InputError("--threshold needs something to compare with: --against or --baseline");
    return std::nullopt;
  }
  if (!options.baseline.empty()) throw InputError("give --against or --baseline, not both");
  if (options.repeat)
    throw InputError("--against repeats until it has an answer, so it takes --budget and not --repeat");
  // A URL that lacks its scheme would be repeated in the error.
  const std::string typed = options.against->contains("://") ? *options.against : without_passwords(*options.against);
  return AgainstOptions{in_context("--against", [&] { return BaseChoice::of(typed); }),
                        {scenario, options.case_flags()},
                        options.threshold_percent(),
                        budget_of(options)};
}

}  // namespace

ExitStatus run_command(const Options& options) {
  catch_interrupts();
  const double threshold = options.threshold_percent();
  const std::string scenario_name = options.scenario.value_or("default");
  const std::optional<AgainstOptions> against = against_options(options, scenario_name);
  std::vector<Result> results;  // the baseline, if there is one, and then this run's
  std::optional<int64_t> repeat = options.repeat;
  if (!options.baseline.empty()) {
    refuse_to_overwrite_baseline(options);
    repeat = repeat.value_or(repeats_of(results.emplace_back(load_result(options.baseline, {traits_of_workload}))));
  }
  Scenario scenario = load_scenario(scenario_name);
  if (!options.scenario) scenario.description.clear();  // flags can change all that it says
  const Plan plan = make_plan(scenario, options.case_flags(), repeat,
                              against.transform([](const AgainstOptions& given) { return given.base; }));
  if (!options.baseline.empty() && std::ranges::any_of(plan.cells, &Cell::searches_capacity))
    throw InputError("--baseline needs the same load in both results, so give rate a number and not auto");
  for (const std::string& warning : options.sweep_warnings()) spdlog::warn("{}", one_line(warning));
  for (const std::string& warning : plan.warnings) spdlog::warn("{}", one_line(warning));
  const ServerOptions servers = fitted_to(plan.cells_of_both_sides(), options.servers());
  if (options.report) require_gnuplot();
  confirm_reset(options, plan.cells, servers);
  const fs::path folder = options.make_output_folder(scenario.name);

  Result& result = results.emplace_back();
  try {
    const auto save = [&](const Result& so_far) { save_result(so_far, folder); };
    run_plan(plan, {servers, options.command_line, options.show_sql, options.search, save, against}, result);
  } catch (const std::exception&) {
    std::error_code not_empty;
    if (options.output.empty()) fs::remove(folder, not_empty);
    if (result.runs.empty()) throw;
    print_run(options, result, Summary(result), nullptr);
    if (fs::exists(folder / "result.json")) spdlog::info("the finished runs are saved in {}", folder.string());
    throw;
  }

  const Summary summary(result);
  std::optional<Comparison> comparison;
  if (against) comparison = compare_pairs(result, threshold);
  if (results.size() == 2) comparison = compare(results.front(), result, threshold);
  print_run(options, result, summary, comparison ? &*comparison : nullptr);
  if (options.report) write_report(results, folder, threshold);
  spdlog::info("saved {} in {}", options.report ? "result.json, runs.csv and report.html" : "result.json and runs.csv",
               folder.string());
  return worse_of(summary.status(), comparison ? comparison->status() : ExitStatus::ok);
}

}  // namespace stockbench
