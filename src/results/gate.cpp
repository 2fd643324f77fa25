#include "results/gate.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace stockbench {
namespace {

using Kind = MetricInfo::Kind;

// A smaller rise of the failed share is a regression too, once its interval shows it.
constexpr double kMostUnprovenRiseOfFailures = 0.01;

// A change with its sign turned so that higher is worse.
struct Harm {
  double estimate;
  double least;
  double most;

  static Harm of(const Change& change) {
    if (info_of(change.metric).kind != Kind::speed) return {change.estimate, change.interval.low, change.interval.high};
    return {-change.estimate, -change.interval.high, -change.interval.low};
  }
};

// The harm that is allowed if the threshold is `share`, on a machine that has become `slowdown` times slower.
double allowed_harm(const Change& change, double share, double slowdown) {
  switch (info_of(change.metric).kind) {
    case Kind::speed:
      return 1 - (1 - share) / slowdown;
    case Kind::latency:
      // A neighbour that takes a core delays a few requests by whole time slices, so tails grow more than averages do.
      return (1 + share) * slowdown * slowdown - 1;
    case Kind::share:
      return share * change.base;
    case Kind::count:
      return kInfinity;
  }
  std::unreachable();
}

bool keeps_from_passing(const Change& change, const Gate& gate) {
  const Harm harm = Harm::of(change);
  const double twice = 2 * gate.threshold_percent / 100;
  if (change.metric == Metric::throughput) return harm.most >= allowed_harm(change, twice, 1 / gate.machine_speedup);
  const double allowed = allowed_harm(change, twice, 1);
  return harm.estimate >
         (change.metric == Metric::failed_share ? std::max(allowed, kMostUnprovenRiseOfFailures) : allowed);
}

std::string what_happened(const Change& change) {
  const MetricInfo& info = info_of(change.metric);
  const std::string_view unit = info.kind == Kind::speed ? " sales/s" : info.kind == Kind::latency ? " ms" : "";
  return fmt::format("{} went from {} to {}{}, a change of {} (interval: {}).", info.noun,
                     change.value_text(change.base), change.value_text(change.now), unit,
                     change.change_text(change.estimate), change.interval_text());
}

std::string why_undecided(const Change& change, const Gate& gate) {
  const MetricInfo& info = info_of(change.metric);
  const Harm harm = Harm::of(change);
  std::string text = what_happened(change);
  if (!std::isfinite(harm.least) && !std::isfinite(harm.most))
    return text + " There is too little data to know whether that is noise.";
  if (change.metric == Metric::throughput) {
    text += fmt::format(" That does not rule out a loss of {}%{}.", 2 * gate.threshold_percent,
                        gate.machine_speedup > 1 ? ", because the machine was faster" : "");
  } else {
    text += " That is too much to pass, but it may be noise.";
  }
  if (!std::isfinite(harm.least) || !info.is_relative()) return text;
  const double detectable = gate.threshold_percent + 100 * (harm.estimate - harm.least);
  return text + fmt::format(" This data could have shown a {} of about {:.1f}% or more.",
                            info.kind == Kind::speed ? "loss" : "rise", detectable);
}

// Empty if nothing but the new code can explain it.
std::string other_cause(const Change& change, const Gate& gate) {
  if (gate.base_is_violated) return "But the base is violated, and broken code can be faster than any fix.";
  const double allowed = allowed_harm(change, gate.threshold_percent / 100, gate.machine_slowdown);
  return Harm::of(change).least > allowed ? "" : "The slower machine could explain that.";
}

bool is_beyond_threshold(const Change& change, const Gate& gate) {
  return Harm::of(change).least > allowed_harm(change, gate.threshold_percent / 100, 1);
}

std::string first_finding(const CellRuns& cell) {
  const Evidence& evidence = cell.worst().evidence;
  if (const Evidence::Finding* doubt = evidence.first_doubt()) return " " + doubt->text;
  return evidence.findings.empty() ? "" : " " + evidence.findings.front().text;
}

}  // namespace

void judge_changes(const Gate& gate, CellChange& cell) {
  for (Change& change : cell.changes) {
    if (!is_beyond_threshold(change, gate)) continue;
    const std::string cause = other_cause(change, gate);
    change.status = cause.empty() ? ExitStatus::finding : ExitStatus::cannot_judge;
    const Change* throughput = cell.find(Metric::throughput);
    const bool says_the_same =
        info_of(change.metric).kind == Kind::speed && throughput != &change && throughput->status == change.status;
    if (says_the_same) {
      change.status = ExitStatus::ok;
      continue;
    }
    cell.note(change.status, trimmed(what_happened(change) + " " + cause));
  }
  if (std::ranges::any_of(cell.changes, [](const Change& change) { return change.status != ExitStatus::ok; })) return;
  for (Change& change : cell.changes) {
    if (!keeps_from_passing(change, gate)) continue;
    change.status = ExitStatus::cannot_judge;
    cell.note(change.status, why_undecided(change, gate));
  }
}

void judge_verdicts(const CellRuns& base, const CellRuns& now, CellChange& cell) {
  const Verdict base_verdict = base.worst().verdict;
  cell.base_verdict = base_verdict;
  cell.verdict = now.worst().verdict;
  const std::optional<SearchOutcome> base_search = base.first().search;
  // Only against a search that held is a broken schedule news. And whether load shows a known race is chance.
  const Verdict verdict = base_search == SearchOutcome::held ? now.worst().verdict : now.verdict_under_load();
  const Verdict was = base_verdict == Verdict::unsafe ? Verdict::violated : base_verdict;
  const bool both_expect_it = base.first().expects(verdict) && now.first().expects(verdict);
  if (verdict == Verdict::inconclusive) {
    cell.note(ExitStatus::cannot_judge, "A new run was inconclusive.");
  } else if (verdict > was && !both_expect_it) {
    cell.note(ExitStatus::finding,
              fmt::format("The verdict went from {} to {}.", name_of(base_verdict), name_of(verdict)));
  } else if (base.verdict_under_load() == Verdict::inconclusive) {
    cell.note(ExitStatus::cannot_judge, "A run of the baseline was inconclusive." + first_finding(base));
  } else if (cell.verdict == Verdict::unsafe && base_search == SearchOutcome::incomplete) {
    cell.note(ExitStatus::cannot_judge, "It is unsafe, and the baseline's search was not complete.");
  } else if (cell.verdict == Verdict::unsafe && was != Verdict::violated) {
    cell.note(ExitStatus::ok, "It is unsafe, but the baseline had no search, so that may not be new.");
  } else if (now.verdict_under_load() == Verdict::violated) {
    cell.note(ExitStatus::ok, "It is violated, as the baseline was or could be, so its timings are not compared.");
  } else if (base_verdict == Verdict::violated) {
    cell.note(ExitStatus::ok, "The baseline is violated." + first_finding(base));
  }
}

bool timings_are_comparable(const CellRuns& base, const CellRuns& now) {
  return now.verdict_under_load() <= Verdict::undersold && base.verdict_under_load() != Verdict::inconclusive;
}

void require_some_timing(Comparison& comparison) {
  const auto is_timed = [](const CellChange& cell) { return cell.find(Metric::throughput) != nullptr; };
  if (comparison.status() != ExitStatus::ok || std::ranges::any_of(comparison.cells, is_timed)) return;
  for (CellChange& cell : comparison.cells) cell.status = ExitStatus::cannot_judge;
  comparison.remarks.emplace_back("No timings were compared: each cell is violated, or its baseline sold nothing.");
}

// An interval that is as wide as the threshold always gives an answer. Its width falls with the root of the data.
std::optional<double> more_data_needed(const Gate& gate, const CellChange& cell) {
  const auto is_undecided = [&](const Change& change) {
    return change.status == ExitStatus::cannot_judge && !is_beyond_threshold(change, gate);
  };
  if (cell.status != ExitStatus::cannot_judge || std::ranges::none_of(cell.changes, is_undecided)) return std::nullopt;
  constexpr double kLeastUseful = 3;
  const Change* speed = cell.find(Metric::throughput);
  if (speed == nullptr || speed->status == ExitStatus::ok) return kLeastUseful;
  const double widths = 100 * (speed->interval.high - speed->interval.low) / gate.threshold_percent;
  return std::max(widths * widths, kLeastUseful);
}

}  // namespace stockbench
