#include "session/capacity_search.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "results/capacity.h"
#include "session/progress.h"
#include "session/rate_bracket.h"
#include "session/rate_trials.h"

namespace stockbench {
namespace {

// Queues grow long before a server is fully busy, so the capacity is usually below the speed of a closed loop.
constexpr double kShareOfClosedLoop = 0.8;
constexpr double kSecondsForEstimate = 0.2;
constexpr int64_t kGrowthOfEstimateRuns = 5;
// Beyond the repeats that were asked for. Only a very noisy machine needs as many.
constexpr int64_t kMostTrials = 40;

Cell cell_at_rate(const Cell& cell, double rate) {
  return cell.with(at_rate(cell.given, cell.workload->settings(), rate));
}

bool can_run(const Cell& cell) {
  return succeeds([&] { cell.check(); });
}

CellSummary summary_of_runs(std::span<const Run> runs) {
  CellRuns cell{CellKey::of(runs.front())};
  for (const Run& run : runs) cell.runs.push_back(&run);
  return CellSummary::of(std::move(cell));
}

// Requests a second. Nothing if a run broke or could not be judged; that run is kept.
std::optional<double> estimate_speed(const CapacitySearch& search) {
  const Cell& cell = search.cell;
  double speed = 0;
  for (int64_t requests = cell.settings.threads;; requests *= kGrowthOfEstimateRuns) {
    Cell closed = cell.with(as_closed_loop(cell.given, cell.workload->settings(), requests));
    if (speed == 0) {
      closed.check();
    } else if (!can_run(closed)) {
      return speed;
    }
    closed.limits.clear();
    Run run = search.measure(closed, 1);
    const CellSummary judged = summary_of_runs({&run, 1});
    if (is_broken(judged) || tells_nothing_of_its_rate(judged)) {
      search.keep(closed, std::move(run));
      return std::nullopt;
    }
    speed = run.measures[Column::requests_per_second].value_or(1);
    if (run.seconds() >= kSecondsForEstimate) return speed;
  }
}

// Lower, if the workload cannot run at that rate, as when user_data has too few rows.
double first_rate(const Cell& cell, double speed) {
  constexpr double kSafetyMargin = 1.01;  // the rate will be rounded
  double rate = kShareOfClosedLoop * speed;
  while (rate > 1 && !can_run(cell_at_rate(cell, kSafetyMargin * rate))) rate /= 2;
  return rate;
}

}  // namespace

void CapacitySearch::run() const {
  StatusLine status;
  status.show(cell.name + ": estimating the capacity");
  const std::optional<double> speed = estimate_speed(*this);
  if (!speed) return;

  RateBracket bracket(first_rate(cell, *speed), std::max<int64_t>(repeats, 2));
  std::map<double, std::vector<Run>> runs_at;
  for (int64_t trials = 0; trials < kMostTrials + 2 * repeats; ++trials) {
    const std::optional<double> rate = bracket.next();
    if (!rate) return;
    const Cell trial = cell_at_rate(cell, *rate);
    try {
      trial.check();
    } catch (const InputError& error) {
      if (trials == 0) throw;
      StatusLine::clear();
      spdlog::warn("{} cannot be tried at {} arrivals/s: {}", one_line(cell.name), rounded(*rate),
                   one_line(error.what()));
      bracket.exclude(*rate);
      continue;
    }
    status.show(fmt::format("{}: trying {} arrivals/s", cell.name, rounded(*rate)));
    std::vector<Run>& runs = runs_at[*rate];
    runs.push_back(measure(trial, std::ssize(runs) + 1));
    runs.back().evidence.capacity_search = number;
    keep(trial, runs.back());

    const CellSummary last = summary_of_runs(std::span(runs).last(1));
    const std::optional<std::string> shortfall = why_not_sustained(last);
    if (!status.visible())
      spdlog::info("{} at {} arrivals/s: {}", one_line(cell.name), rounded(*rate), shortfall.value_or("sustained"));
    if (is_broken(last) || tells_nothing_of_its_rate(last)) return;
    bracket.note(*rate, !shortfall, !why_not_sustained(summary_of_runs(runs)));
  }
  if (!bracket.next()) return;
  StatusLine::clear();
  spdlog::warn("the search for the capacity of {} was stopped, because repeated runs disagree; the machine may be busy",
               one_line(cell.name));
}

}  // namespace stockbench
