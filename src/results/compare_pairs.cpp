#include "results/compare_pairs.h"

#include <cmath>
#include <map>

#include "base/text.h"

namespace stockbench {
namespace {

CellRuns runs_at(const std::vector<size_t>& indexes, const std::vector<Run>& runs) {
  CellRuns cell{CellKey::of(runs.at(indexes.at(0)))};
  for (const size_t index : indexes) cell.runs.push_back(&runs.at(index));
  return cell;
}

std::string advice(double more_data, const PairedCell& measured, Nanos budget) {
  // The last look has no interval with fewer pairs than about this.
  constexpr double kPairsForAnInterval = 20;
  const double minutes = std::ceil((std::isfinite(more_data) ? more_data : 2) * in_seconds(budget) / 60);
  if (static_cast<double>(measured.slices.size()) < kPairsForAnInterval) {
    return fmt::format(
        "Only {} fitted in the budget, and an answer needs about {}. To get an answer, make the runs shorter with "
        "fewer --threads and --requests, or raise --budget.",
        counted(std::ssize(measured.slices), "pair"), kPairsForAnInterval);
  }
  if (60 * minutes > in_seconds(kLongestBudget))
    return "To get an answer, use a quieter machine or a higher --threshold.";
  return fmt::format("To get an answer, try --budget={}min, a quieter machine or a higher --threshold.", minutes);
}

std::string method_of(const PairedCell& measured, const std::string& label) {
  const double seconds = measured.warm_up_seconds + seconds_in(measured.slices) + seconds_in(measured.wholes);
  const std::string& whole = measured.shortened_whole;
  return fmt::format("{}: {} of {}, in {} s.{}", label, counted(std::ssize(measured.slices), "pair"), measured.slice,
                     rounded(seconds), whole.empty() ? "" : fmt::format(" A whole run was shortened to {}.", whole));
}

bool totals_lie_outside_interval(const CellChange& cell) {
  const Change* typical = cell.find(Metric::throughput);
  if (typical == nullptr) return false;
  const double of_totals = typical->now / typical->base - 1;
  return of_totals < typical->interval.low || of_totals > typical->interval.high;
}

// Only among the settings that both sides use.
std::vector<std::string> differences_between(RunSettings base, RunSettings now) {
  for (const SettingId id : kSettingIds) {
    const bool is_outcome = id == SettingId::requests && now[SettingId::duration];
    if (is_outcome || !base[id] || !now[id]) base[id] = now[id] = std::nullopt;
  }
  return setting_differences(base, now);
}

void judge_cell(const Result& result, const PairedCell& measured, Comparison& comparison, CellChange& cell) {
  const CellRuns now = runs_at(measured.runs, result.runs);
  const CellRuns base = runs_at(measured.base_runs, result.against->runs);
  judge_verdicts(base, now, cell);
  if (base.verdict_under_load() == Verdict::violated && now.verdict_under_load() != Verdict::violated &&
      result.against->name.contains("://")) {
    cell.note(ExitStatus::ok, "Both services must use the database that stockbench resets and reads.");
  }
  const std::vector<std::string> differences = differences_between(base.first().settings, now.first().settings);
  if (!differences.empty())
    cell.note(ExitStatus::ok, fmt::format("The new side has other settings: {}.", fmt::join(differences, ", ")));
  if (measured.ending == PairedCell::Ending::interrupted)
    cell.note(ExitStatus::cannot_judge, "The command ended before this cell had an answer.");
  if (measured.slices.empty() || now.verdict_under_load() == Verdict::violated) return;

  SequentialTest test = test_for(result, measured);
  test.gate.threshold_percent = comparison.threshold_percent;
  test.judge(measured, cell);
  comparison.method.push_back(method_of(measured, cell.label));
  if (totals_lie_outside_interval(cell)) {
    comparison.method.push_back(
        fmt::format("{}: the change of sales/s is that of a typical pair. \"was\" and \"now\" are totals, and some "
                    "unusually slow slices moved them.",
                    cell.label));
  }
  if (const std::optional<double> more_data = more_data_needed(test.gate, cell))
    cell.note(ExitStatus::cannot_judge, advice(*more_data, measured, test.budget));
}

}  // namespace

SequentialTest test_for(const Result& result, const PairedCell& cell) {
  const Against& against = result.against.value();
  const CellRuns now = runs_at(cell.runs, result.runs);
  const CellRuns base = runs_at(cell.base_runs, against.runs);
  return {.gate = {.threshold_percent = against.threshold_percent,
                   .base_is_violated = base.verdict_under_load() == Verdict::violated},
          .budget = against.budget,
          .cells = against.cells.size(),
          .compares_timings = timings_are_comparable(base, now)};
}

Comparison compare_pairs(const Result& result, double threshold_percent) {
  const Against& against = result.against.value();
  std::map<const Run*, std::string> labels;
  std::vector<Run> whole_runs;
  for (const PairedCell& measured : against.cells) {
    if (!measured.runs.empty()) whole_runs.push_back(result.runs.at(measured.runs.front()));
  }
  for (const CellRuns& cell : cells_of(whole_runs)) {
    for (const Run* run : cell.runs) labels[run] = cell.label();
  }

  Comparison comparison;
  comparison.base_name = against.version.empty() ? against.name : fmt::format("{} ({})", against.name, against.version);
  comparison.threshold_percent = threshold_percent;
  for (auto whole = whole_runs.begin(); const PairedCell& measured : against.cells) {
    CellChange& cell = comparison.cells.emplace_back(CellChange{measured.case_name});
    if (!measured.runs.empty()) {
      cell.label = labels.at(&*whole);
      cell.strategy = whole->strategy;
      cell.verdict = whole->verdict;
      ++whole;
    }
    if (measured.runs.empty() || measured.base_runs.empty()) {
      cell.note(ExitStatus::cannot_judge,
                measured.problem.empty() ? "The command ended before this cell was measured." : measured.problem);
    } else {
      judge_cell(result, measured, comparison, cell);
    }
  }
  require_some_timing(comparison);
  return comparison;
}

}  // namespace stockbench
