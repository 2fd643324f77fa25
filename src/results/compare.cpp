#include "results/compare.h"

#include <algorithm>
#include <future>
#include <set>
#include <unordered_map>

#include "base/text.h"
#include "results/columns.h"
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
    const std::string was = setting_as_typed(setting, field(missing.first(), setting.column()));
    const std::string is = setting_as_typed(setting, field(namesake->first(), setting.column()));
    if (was != is) differences.push_back(fmt::format("{} {} instead of {}", setting.name(), is, was));
  }
  return fmt::format("It is missing from the new result, where that case ran with {}.", fmt::join(differences, ", "));
}

// One measure of one cell, with both sides turned so that higher is worse.
struct Test {
  CellChange* cell;
  Change* change;
  bool is_speed;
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

class Judge {
 public:
  Judge(const Result& base, const Result& now, Comparison& comparison)
      : comparison_(comparison), machine_(machine_change(base.environment, now.environment)) {
    comparison.differences = environment_differences(base.environment, now.environment);
    if (machine_) comparison.machine_slowdown = machine_->slowdown;
    if (machine_ && machine_->slowdown > 1) comparison.remarks.push_back(machine_->description);
    same_kind_of_server_ = field(base.environment, "server") == field(now.environment, "server");
    if (!same_kind_of_server_) {
      comparison.remarks.push_back(
          fmt::format("The baseline ran on {} and the new result on {}, so they cannot be compared.",
                      server_of(base.environment), server_of(now.environment)));
    }
  }

  void weigh(const CellRuns& base, const CellRuns& now, CellChange& cell) {
    cell.verdict = verdict_of(now.worst());
    for (Change& change : cell.changes) {
      Test test{&cell, &change, &change == cell.changes.data(), base.values(change.column), now.values(change.column)};
      for (auto* values : {&test.base, &test.now}) std::erase_if(*values, [](double value) { return value <= 0; });
      if (!test.base.empty()) change.base = median(test.base);
      if (!test.now.empty()) change.now = median(test.now);
      // A broken strategy's speed is mostly chance, and nobody ships it.
      const bool both_correct = cell.base_verdict == Verdict::correct && cell.verdict == Verdict::correct;
      if (!same_kind_of_server_ || !both_correct || !change.base) continue;
      for (auto* values : {&test.base, &test.now}) {
        for (double& value : *values) value = test.is_speed ? 1 / value : value;
      }
      tests_.push_back(std::move(test));
    }
    const auto failed = [](const CellRuns& runs) {
      const std::vector<double> shares = runs.values("failed_share");
      return shares.empty() ? 0 : 100 * median(shares);
    };
    if (failed(now) > failed(base) + 1) {
      note(cell, ExitStatus::ok,
           fmt::format("The failed share rose from {:.1f}% to {:.1f}%; a limit on failed_share would gate that.",
                       failed(base), failed(now)));
    }
    if (!same_kind_of_server_) {
      note(cell, ExitStatus::cannot_judge, "");
    } else if (cell.verdict == Verdict::inconclusive) {
      note(cell, ExitStatus::cannot_judge, "A new run was inconclusive.");
    } else if (cell.verdict > cell.base_verdict) {
      note(
          cell, ExitStatus::finding,
          fmt::format("The verdict went from {} to {}.", name_of(cell.base_verdict), name_of(verdict_of(now.worst()))));
    } else if (cell.base_verdict == Verdict::inconclusive) {
      note(cell, ExitStatus::cannot_judge, "A run of the baseline was inconclusive.");
    }
  }

  // Holm's step-down keeps the chance of any false alarm within the rate, however many cells there are.
  void test_timings() {
    const double threshold = comparison_.threshold_percent / 100;
    const auto allowance = [&](const Test& test) { return test.is_speed ? 1 / (1 - threshold) : 1 + threshold; };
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
      report(test, !machine_ || test.p_value_beyond(allowance(test) * machine_->excuse(test.is_speed)) <= level);
    }
  }

 private:
  static void report(const Test& test, bool beyond_the_machine) {
    const double was = test.change->base.value_or(0);
    const double is = test.change->now.value_or(0);
    test.change->regressed = beyond_the_machine;
    note(*test.cell, beyond_the_machine ? ExitStatus::finding : ExitStatus::cannot_judge,
         fmt::format("{} {:.1f}%, from {} to {}{}.",
                     test.is_speed ? "Sales a second fell" : "The sales' p99 latency in ms rose",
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
  auto grouping_base = std::async(std::launch::async, [&] { return cells_of(base.runs); });
  const std::vector<CellRuns> new_cells = cells_of(now.runs);
  const std::vector<CellRuns> base_cells = grouping_base.get();
  std::unordered_map<std::string_view, const CellRuns*> by_key;
  std::unordered_map<std::string, const CellRuns*> by_case;
  for (const CellRuns& cell : new_cells) {
    by_key.emplace(cell.key, &cell);
    by_case.emplace(text_in(cell.first(), "case") + "\n" + text_in(cell.first(), "strategy"), &cell);
  }

  Comparison comparison;
  comparison.threshold_percent = threshold_percent;
  comparison.cells.reserve(base_cells.size());  // the judge keeps pointers
  Judge judge(base, now, comparison);
  for (const CellRuns& cell : base_cells) {
    CellChange& change = comparison.cells.emplace_back(
        CellChange{cell.label, text_in(cell.first(), "strategy"), verdict_of(cell.worst())});
    if (const auto match = by_key.extract(cell.key)) {
      judge.weigh(cell, *match.mapped(), change);
    } else {
      note(change, ExitStatus::cannot_judge,
           why_missing(cell, by_case[text_in(cell.first(), "case") + "\n" + text_in(cell.first(), "strategy")]));
    }
  }
  judge.test_timings();
  if (!by_key.empty()) {
    comparison.remarks.push_back(
        fmt::format("Not in the baseline, and so not compared: {}.", counted(std::ssize(by_key), "cell")));
  }
  return comparison;
}

}  // namespace stockbench
