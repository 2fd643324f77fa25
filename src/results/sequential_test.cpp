#include "results/sequential_test.h"

#include <algorithm>

#include "results/paired_changes.h"

namespace stockbench {
namespace {

constexpr size_t kFirstLook = 16;
constexpr int kLooks = 20;
constexpr double kRiskOfThroughput = 0.005;
constexpr double kRiskOfOtherMetric = 0.005 / 4;
constexpr double kRiskOfCount = 0.005;  // counts decide nothing, so they need no share
// A pass takes at least this share of the budget, so that a rare stall has time to show.
constexpr double kLeastShareForPass = 1.0 / 6;
// And this many pairs of whole runs, unless they take as long too.
constexpr size_t kWholePairsForPass = 3;
// While both are undecided, whole runs get this share of the slices' time. Slices give an answer much sooner.
constexpr double kWholeRunsBesideSlices = 0.25;

bool is_look(size_t pairs) {
  size_t look = kFirstLook;
  for (int number = 1; number < kLooks && look < pairs; ++number) look += look / 4;
  return look == pairs;
}

// The share of a metric's risk that this look may use.
double share_of_risk(size_t pairs, PairedCell::Ending ending) {
  if (ending == PairedCell::Ending::budget) return 0.5;
  return is_look(pairs) ? 0.5 / kLooks : 0;
}

double mean_seconds(const std::vector<RunPair>& pairs) {
  return pairs.empty() ? 0 : seconds_in(pairs) / static_cast<double>(pairs.size());
}

bool is_undecided(const Change& change) { return change.status == ExitStatus::cannot_judge; }

}  // namespace

void SequentialTest::judge(const PairedCell& measured, CellChange& cell) const {
  const auto add = [&](const std::optional<Change>& change) {
    if (change) cell.changes.push_back(*change);
  };
  const auto share_for = [&](const std::vector<RunPair>& pairs) {
    return share_of_risk(pairs.size(), measured.ending) / static_cast<double>(cells);
  };
  const std::vector<RunPair>& slices = measured.slices;
  const double risk = kRiskOfOtherMetric * share_for(slices);
  if (compares_timings) add(typical_speed_change(Metric::throughput, slices, kRiskOfThroughput * share_for(slices)));
  if (cell.find(Metric::throughput) != nullptr) {
    add(total_change(Metric::total_throughput, slices, risk));
    if (!measured.wholes.empty()) {
      add(typical_speed_change(Metric::whole_throughput, measured.wholes,
                               kRiskOfOtherMetric * share_for(measured.wholes)));
    }
    add(pooled_latency_change(slices, risk));
  }
  add(total_change(Metric::failed_share, slices, risk));
  for (const Metric count : {Metric::statements, Metric::commands, Metric::retries})
    add(total_change(count, slices, kRiskOfCount));
  judge_changes(gate, cell);
}

SequentialTest::Next SequentialTest::next(const PairedCell& measured) const {
  const double in_slices = seconds_in(measured.slices);
  const double in_wholes = seconds_in(measured.wholes);
  const double left = in_seconds(budget) - measured.warm_up_seconds - in_slices - in_wholes;
  const bool slices_fit = measured.slices.empty() || mean_seconds(measured.slices) <= left;
  if (!slices_fit) return Next::end_of_budget;
  if (!is_look(measured.slices.size())) return Next::slices;

  CellChange cell;
  judge(measured, cell);
  const bool is_worse = cell.status != ExitStatus::ok && !more_data_needed(gate, cell);
  if (is_worse) return Next::answer;
  if (in_slices < kLeastShareForPass * in_seconds(budget)) return Next::slices;
  const bool wholes_fit = !measured.wholes.empty() && mean_seconds(measured.wholes) <= left;
  const bool has_enough_wholes =
      measured.wholes.size() >= kWholePairsForPass || in_wholes > kLeastShareForPass * in_seconds(budget);
  if (cell.status == ExitStatus::ok) return wholes_fit && !has_enough_wholes ? Next::whole_runs : Next::answer;

  const Change* whole = cell.find(Metric::whole_throughput);
  if (whole == nullptr || !is_undecided(*whole) || !wholes_fit) return Next::slices;
  const bool slices_are_decided = std::ranges::count_if(cell.changes, is_undecided) == 1;
  return slices_are_decided || in_wholes < kWholeRunsBesideSlices * in_slices ? Next::whole_runs : Next::slices;
}

}  // namespace stockbench
