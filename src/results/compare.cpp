#include "results/compare.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "results/machine.h"
#include "results/statistics.h"

namespace stockbench {
namespace {

constexpr double kFalseAlarmRate = 0.05;  // over all the tests of one comparison

void note(CellChange& cell, ExitStatus status, std::string reason) {
  cell.status = worse_of(cell.status, status);
  if (!reason.empty()) cell.reasons.push_back(std::move(reason));
}

size_t repeats_needed(size_t tests) {
  size_t repeats = 2;
  while (least_p_value(repeats, repeats) > kFalseAlarmRate / static_cast<double>(tests)) ++repeats;
  return repeats;
}

std::string why_missing(const CellRuns& missing, const CellRuns* namesake) {
  if (namesake == nullptr) return "It is missing from the new result.";
  std::vector<std::string> differences;
  for (const Setting& setting : settings_table()) {
    const std::string was = typed_value(missing.first().settings, setting.id);
    const std::string is = typed_value(namesake->first().settings, setting.id);
    if (was != is) differences.push_back(fmt::format("{} {} instead of {}", setting.name(), is, was));
  }
  return fmt::format("It is missing from the new result, where that case ran with {}.", fmt::join(differences, ", "));
}

std::vector<double> positive_values(const CellRuns& cell, Column column) {
  std::vector<double> values = cell.values(column);
  std::erase_if(values, [](double value) { return value <= 0; });
  return values;
}

void note_more_failures(const CellRuns& base, const CellRuns& now, CellChange& cell) {
  const auto failed_percent = [](const CellRuns& runs) {
    const std::vector<double> shares = runs.values(Column::failed_share);
    return shares.empty() ? 0 : 100 * median(shares);
  };
  if (failed_percent(now) <= failed_percent(base) + 1) return;
  note(cell, ExitStatus::ok,
       fmt::format("The failed share rose from {:.1f}% to {:.1f}%; a limit on failed_share would gate that.",
                   failed_percent(base), failed_percent(now)));
}

// One measure of one cell, with both sides turned so that higher is worse.
struct Test {
  CellChange* cell;
  Change* change;
  std::vector<double> base;
  std::vector<double> now;
  double p_value = 1;

  // Of seeing this if the new side were worse by no more than the factor.
  double p_value_beyond(double factor) const {
    std::vector<double> allowed = base;
    for (double& value : allowed) value *= factor;
    return p_value_of_being_higher(allowed, now);
  }
};

void weigh_verdicts(const CellRuns& base, const CellRuns& now, CellChange& cell) {
  const std::optional<SearchOutcome> base_search = base.first().search;
  // Only against a search that held is a broken schedule news. And whether load shows a known race is chance.
  const Verdict verdict = base_search == SearchOutcome::held ? now.worst().verdict : now.verdict_under_load();
  const Verdict was = cell.base_verdict == Verdict::unsafe ? Verdict::violated : cell.base_verdict;
  if (verdict == Verdict::inconclusive) {
    note(cell, ExitStatus::cannot_judge, "A new run was inconclusive.");
  } else if (verdict > was) {
    note(cell, ExitStatus::finding,
         fmt::format("The verdict went from {} to {}.", name_of(cell.base_verdict), name_of(verdict)));
  } else if (base.verdict_under_load() == Verdict::inconclusive) {
    note(cell, ExitStatus::cannot_judge, "A run of the baseline was inconclusive.");
  } else if (cell.verdict == Verdict::unsafe && base_search == SearchOutcome::incomplete) {
    note(cell, ExitStatus::cannot_judge, "It is unsafe, and the baseline's search was not complete.");
  } else if (cell.verdict == Verdict::unsafe && was != Verdict::violated) {
    note(cell, ExitStatus::ok, "It is unsafe, but the baseline had no search, so that may not be new.");
  }
}

class Judge {
 public:
  Judge(const Result& base, const Result& now, Comparison& comparison)
      : comparison_(comparison), machine_(machine_change(base.environment, now.environment)) {
    comparison.differences = environment_differences(base.environment, now.environment);
    if (machine_) comparison.machine_slowdown = machine_->slowdown;
    if (machine_ && machine_->slowdown > 1) comparison.remarks.push_back(machine_->description);
    same_kind_of_server_ = base.environment.server == now.environment.server;
    if (!same_kind_of_server_) {
      comparison.remarks.push_back(
          fmt::format("The baseline ran on {} and the new result on {}, so they cannot be compared.",
                      base.environment.server_and_version(), now.environment.server_and_version()));
    }
  }

  void weigh(const CellRuns& base, const CellRuns& now, CellChange& cell) {
    cell.verdict = now.worst().verdict;
    add_test(base, now, cell, cell.speed);
    add_test(base, now, cell, cell.latency);
    note_more_failures(base, now, cell);
    if (same_kind_of_server_) {
      weigh_verdicts(base, now, cell);
    } else {
      note(cell, ExitStatus::cannot_judge, "");
    }
  }

  // Holm's step-down keeps the chance of any false alarm within the rate, however many cells there are.
  void test_timings() {
    const double threshold = comparison_.threshold_percent / 100;
    const auto allowance = [&](const Test& test) {
      return test.change->is_throughput ? 1 / (1 - threshold) : 1 + threshold;
    };
    bool too_few = false;
    for (Test& test : tests_) {
      if (least_p_value(test.base.size(), test.now.size()) > kFalseAlarmRate / static_cast<double>(tests_.size())) {
        too_few = true;
        note(*test.cell, ExitStatus::cannot_judge, "");
      } else {
        test.p_value = test.p_value_beyond(allowance(test));
      }
    }
    if (too_few) {
      comparison_.remarks.push_back(fmt::format(
          "Too few repeats to judge the timings: each side needs {0} (--repeat={0}).", repeats_needed(tests_.size())));
    }
    std::ranges::sort(tests_, {}, &Test::p_value);
    for (size_t rank = 0; rank < tests_.size(); ++rank) {
      const double level = kFalseAlarmRate / static_cast<double>(tests_.size() - rank);
      const Test& test = tests_[rank];
      if (test.p_value > level) break;
      report(test,
             !machine_ || test.p_value_beyond(allowance(test) * machine_->excuse(test.change->is_throughput)) <= level);
    }
  }

 private:
  // Fills in the two medians. If the timings can be compared, it adds their test.
  void add_test(const CellRuns& base, const CellRuns& now, CellChange& cell, Change& change) {
    Test test{&cell, &change, positive_values(base, change.column), positive_values(now, change.column)};
    if (!test.base.empty()) change.base = median(test.base);
    if (!test.now.empty()) change.now = median(test.now);
    // A broken strategy's speed is mostly chance, and nobody ships it.
    const bool both_correct =
        base.verdict_under_load() == Verdict::correct && now.verdict_under_load() == Verdict::correct;
    if (!same_kind_of_server_ || !both_correct || !change.base) return;
    if (change.is_throughput) {
      for (double& value : test.base) value = 1 / value;
      for (double& value : test.now) value = 1 / value;
    }
    tests_.push_back(std::move(test));
  }

  static void report(const Test& test, bool beyond_the_machine) {
    const double was = test.change->base.value_or(0);
    const double is = test.change->now.value_or(0);
    test.change->regressed = beyond_the_machine;
    note(*test.cell, beyond_the_machine ? ExitStatus::finding : ExitStatus::cannot_judge,
         fmt::format("{} {:.1f}%, from {} to {}{}.",
                     test.change->is_throughput ? "Sales a second fell" : "The sales' p99 latency in ms rose",
                     100 * std::abs(is / was - 1), rounded(was), rounded(is),
                     beyond_the_machine ? "" : ", but the slower machine could explain that"));
  }

  Comparison& comparison_;
  std::optional<MachineChange> machine_;
  bool same_kind_of_server_;
  std::vector<Test> tests_;
};

}  // namespace

ExitStatus worse_of(ExitStatus left, ExitStatus right) {
  return left == ExitStatus::finding || right == ExitStatus::ok ? left : right;
}

ExitStatus Comparison::status() const {
  ExitStatus status = ExitStatus::ok;
  for (const CellChange& cell : cells) status = worse_of(status, cell.status);
  return status;
}

std::string Comparison::conclusion() const {
  const ExitStatus overall = status();
  if (overall == ExitStatus::ok) return "No regression.";
  const int64_t count = std::ranges::count(cells, overall, &CellChange::status);
  return fmt::format("{} {} of {}.", overall == ExitStatus::finding ? "Regression in" : "Cannot judge",
                     with_commas(count), counted(std::ssize(cells), "cell"));
}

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
  comparison.cells.reserve(base_cells.size());  // the judge keeps pointers
  Judge judge(base, now, comparison);
  for (const CellRuns& cell : base_cells) {
    CellChange& change =
        comparison.cells.emplace_back(CellChange{cell.label(), cell.first().strategy, cell.worst().verdict});
    if (const auto match = unmatched.extract(cell.key)) {
      judge.weigh(cell, *match.mapped(), change);
    } else {
      note(change, ExitStatus::cannot_judge, why_missing(cell, by_case[{cell.key.case_name, cell.key.strategy}]));
    }
  }
  judge.test_timings();
  if (!unmatched.empty()) {
    comparison.remarks.push_back(
        fmt::format("Not in the baseline, and so not compared: {}.", counted(std::ssize(unmatched), "cell")));
  }
  return comparison;
}

}  // namespace stockbench
