#include "results/compare.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/text.h"
#include "results/gate.h"
#include "results/machine.h"

namespace stockbench {
namespace {

constexpr double kFalseAlarmRate = 0.05;  // over all the tests of one comparison
constexpr double kMostRiskOfOneEnd = 0.005;

// A cell that both results have.
struct Match {
  const CellRuns* base;
  const CellRuns* now;
  size_t index;  // in the comparison
};

size_t repeats_needed(double risk) {
  size_t repeats = 2;
  while (least_p_value(repeats, repeats) > risk) ++repeats;
  return repeats;
}

std::string why_missing(const CellRuns& missing, const CellRuns* namesake) {
  if (namesake == nullptr) return "It is missing from the new result.";
  return fmt::format("It is missing from the new result, where that case ran with {}.",
                     fmt::join(setting_differences(missing.first().settings, namesake->first().settings), ", "));
}

// A run that sold nothing has no speed in its result. Leaving it out would hide the worst runs.
std::vector<double> speeds_of(const CellRuns& cell) {
  std::vector<double> speeds = cell.values(Column::sales_per_second);
  speeds.resize(cell.runs.size(), 0);
  return speeds;
}

std::vector<double> per_sale(const CellRuns& cell, Column column) {
  std::vector<double> values;
  for (const Run* run : cell.runs) {
    const std::optional<double> count = run->measures[column];
    const double sales = run->measures[Column::sold].value_or(0);
    if (count && sales > 0) values.push_back(*count / sales);
  }
  return values;
}

std::vector<double> logs_of(std::vector<double> values) {
  for (double& value : values) value = std::log(std::max(value, kSpeedOfNoSales));
  return values;
}

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

// The interval is for a shift of the ranks, and need not hold the estimate by itself.
Interval holding(double estimate, Interval interval) {
  return {std::min(interval.low, estimate), std::max(interval.high, estimate)};
}

// Timings are compared by their medians, and shares and counts by their means.
void add_change(Metric metric, const std::vector<double>& base, const std::vector<double>& now, double risk,
                CellChange& cell) {
  if (base.empty() || now.empty()) return;
  if (!info_of(metric).is_relative()) {
    const double estimate = mean_of(now) - mean_of(base);
    cell.changes.push_back(
        {metric, mean_of(base), mean_of(now), estimate, holding(estimate, shift_interval(base, now, risk))});
    return;
  }
  const double was = median(base);
  const double is = median(now);
  if (was <= 0) return;
  const double estimate = std::log(std::max(is, kSpeedOfNoSales) / was);
  const Interval interval = holding(estimate, shift_interval(logs_of(base), logs_of(now), risk));
  cell.changes.push_back(Change::of_logs(metric, was, is, estimate, interval));
}

void add_changes(const CellRuns& base, const CellRuns& now, double risk, CellChange& cell) {
  const auto add_column = [&](Metric metric, Column column) {
    add_change(metric, base.values(column), now.values(column), risk, cell);
  };
  const auto add_per_sale = [&](Metric metric, Column column) {
    add_change(metric, per_sale(base, column), per_sale(now, column), risk, cell);
  };
  if (now.verdict_under_load() == Verdict::violated) return;
  if (timings_are_comparable(base, now)) {
    add_change(Metric::throughput, speeds_of(base), speeds_of(now), risk, cell);
    add_column(Metric::latency, Column::sale_latency_p99_ms);
  }
  add_column(Metric::failed_share, Column::failed_share);
  add_per_sale(Metric::statements, Column::sql_statements);
  add_per_sale(Metric::commands, Column::redis_commands);
  add_per_sale(Metric::retries, Column::retries);
}

// Bonferroni's correction keeps the chance of any false alarm within the rate, however many cells there are.
double risk_of_one_end(const std::vector<Match>& matches) {
  double tests = 0;
  for (const Match& match : matches) {
    const auto has_failures = [](const Run* run) { return run->measures[Column::failed_share] > 0; };
    tests += std::ranges::any_of(match.now->runs, has_failures) ? 3 : 2;
  }
  return std::min(kMostRiskOfOneEnd, kFalseAlarmRate / std::max(tests, 1.0));
}

Gate gate_for_machines(const Result& base, const Result& now, Comparison& comparison) {
  Gate gate{comparison.threshold_percent};
  const std::optional<MachineChange> slower = machine_change(base.environment, now.environment);
  if (!slower) return gate;
  comparison.machine_slowdown = gate.machine_slowdown = slower->slowdown;
  if (slower->slowdown > 1) comparison.remarks.push_back("The machine itself was slower: " + slower->description);
  const MachineChange faster = machine_change(now.environment, base.environment).value();
  gate.machine_speedup = faster.slowdown;
  if (faster.slowdown > 1)
    comparison.remarks.push_back("The machine was slower for the baseline: " + faster.description);
  return gate;
}

void judge_matches(const std::vector<Match>& matches, Gate gate, Comparison& comparison) {
  const double risk = risk_of_one_end(matches);
  bool too_few = false;
  bool too_noisy = false;
  for (const auto& [base, now, index] : matches) {
    CellChange& cell = comparison.cells[index];
    judge_verdicts(*base, *now, cell);
    add_changes(*base, *now, risk, cell);
    if (least_p_value(base->runs.size(), now->runs.size()) > risk) {
      if (cell.changes.empty()) continue;
      too_few = true;
      cell.note(ExitStatus::cannot_judge, "");
      continue;
    }
    gate.base_is_violated = base->verdict_under_load() == Verdict::violated;
    judge_changes(gate, cell);
    too_noisy |= more_data_needed(gate, cell).has_value();
  }
  if (too_few) {
    comparison.remarks.push_back(
        fmt::format("Too few repeats to show any change of the timings: each side needs {0} (--repeat={0}).",
                    repeats_needed(risk)));
  }
  const bool machine_differs = gate.machine_slowdown > 1 || gate.machine_speedup > 1;
  if (too_noisy || (machine_differs && comparison.status() == ExitStatus::cannot_judge)) {
    comparison.remarks.emplace_back(
        "To get an answer, measure both versions in one job with `run --against`, or record both again with a higher "
        "--repeat.");
  }
}

}  // namespace

Comparison compare(const Result& base, const Result& now, double threshold_percent) {
  const std::vector<CellRuns> base_cells = cells_of(base.runs);
  const std::vector<CellRuns> new_cells = cells_of(now.runs);
  std::map<CellKey, const CellRuns*> unmatched;
  std::map<std::pair<std::string, std::string>, const CellRuns*> by_case;
  for (const CellRuns& cell : new_cells) {
    unmatched.emplace(cell.key, &cell);
    by_case.emplace(std::pair(cell.key.case_name, cell.key.strategy), &cell);
  }

  Comparison comparison;
  comparison.threshold_percent = threshold_percent;
  comparison.differences = environment_differences(base.environment, now.environment);
  std::vector<Match> matches;
  bool rates_differ = false;
  for (const CellRuns& cell : base_cells) {
    CellChange& change =
        comparison.cells.emplace_back(CellChange{cell.label(), cell.first().strategy, cell.worst().verdict});
    if (const auto match = unmatched.extract(cell.key)) {
      change.verdict = match.mapped()->worst().verdict;
      matches.push_back({&cell, match.mapped(), comparison.cells.size() - 1});
    } else {
      const CellRuns* namesake = by_case[{cell.key.case_name, cell.key.strategy}];
      change.note(ExitStatus::cannot_judge, why_missing(cell, namesake));
      rates_differ |=
          namesake != nullptr && namesake->key.settings[SettingId::rate] != cell.key.settings[SettingId::rate];
    }
  }
  if (rates_differ) {
    comparison.remarks.emplace_back(
        "Only runs at the same rate are compared, and capacities are not. Give both sides the same numbers for rate.");
  }
  if (base.environment.server == now.environment.server) {
    judge_matches(matches, gate_for_machines(base, now, comparison), comparison);
  } else {
    for (CellChange& cell : comparison.cells) cell.note(ExitStatus::cannot_judge, "");
    comparison.remarks.push_back(
        fmt::format("The baseline ran on {} and the new result on {}, so they cannot be compared.",
                    base.environment.server_and_version(), now.environment.server_and_version()));
  }
  require_some_timing(comparison);
  if (!unmatched.empty()) {
    comparison.remarks.push_back(
        fmt::format("Not in the baseline, and so not compared: {}.", counted(std::ssize(unmatched), "cell")));
  }
  return comparison;
}

}  // namespace stockbench
