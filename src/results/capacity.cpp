#include "results/capacity.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "results/harm.h"
#include "results/summary.h"

namespace stockbench {
namespace {

// Cells that differ only in their rate, from the lowest rate to the highest.
using Rates = std::vector<CellSummary*>;

std::string name_without_rate(const CellSummary& cell) { return cell.repeats.label_without(SettingId::rate); }

double millis_in_a_thread(const CellSummary& cell) {
  return cell.number(Column::latency_mean_ms).value_or(0) - cell.number(Column::time_thread_ms).value_or(0);
}

// By Little's law, the rate times the time of a request is the number of threads in use. If a server were the limit,
// requests would queue there, and so take longer at the higher rate.
bool ran_out_of_threads(const CellSummary& sustained, const CellSummary& too_high) {
  constexpr double kMostlyInUse = 0.7;
  constexpr double kAboutAsLong = 1.3;
  const double in_use = sustained.rate() * millis_in_a_thread(sustained) / 1000;
  const double threads = sustained.setting(SettingId::threads).value_or(1);
  return in_use >= kMostlyInUse * threads &&
         millis_in_a_thread(too_high) <= kAboutAsLong * millis_in_a_thread(sustained);
}

// Empty if stockbench had CPU time to spare.
std::string limit_in_client_cpu(double share) {
  if (share < kBusyClientShare) return "";
  return fmt::format(
      " stockbench itself was the limit: it used {:.0f}% of this machine's CPU time, so the true capacity is higher. "
      "Give it more cores.",
      100 * std::min(share, 1.0));
}

// Empty if the server was the limit, as far as can be told.
std::string limit_in_stockbench(const CellSummary& sustained, const CellSummary& too_high,
                                const Environment& environment) {
  const double share = std::max(sustained.client_cpu_share(environment), too_high.client_cpu_share(environment));
  if (share >= kBusyClientShare) return limit_in_client_cpu(share);
  if (!ran_out_of_threads(sustained, too_high)) return "";
  return fmt::format(" stockbench's own {} may have been the limit, and not the server. Raise --threads.",
                     counted(std::llround(sustained.setting(SettingId::threads).value_or(1)), "thread"));
}

// Empty if repeats agree that its rate is too high.
std::string_view doubt_of_one_run(const CellSummary& too_high) {
  if (too_high.repeats.runs.size() > 1) return "";
  return " That rate ran only once, and one stall of the machine can have this effect. Confirm it with --repeat=3.";
}

bool was_too_short(const CellSummary& cell) {
  const double ramp = cell.setting(SettingId::ramp).value_or(0);
  const std::optional<double> duration = cell.setting(SettingId::duration);
  // The ramp brings half as many requests as the same time at the full rate.
  const double for_requests = in_nanos(1s) * cell.setting(SettingId::requests).value_or(0) / cell.rate() + ramp / 2;
  return duration.value_or(for_requests) - ramp < in_nanos(kLeastTimeAtFullRate);
}

std::string why_too_short(const CellSummary& cell) {
  return fmt::format(
      "The run at {}/s had less than 1 s at its full rate, which is too short to show a backlog. Give it a longer "
      "--duration.",
      rounded(cell.rate()));
}

struct Capacity {
  std::string sentence;
  CellSummary* decisive;  // the cell that stands for all
  std::optional<double> rate = {};
};

Capacity capacity_of(const Rates& rates, const Environment& environment) {
  const std::string lead = "Capacity of " + name_without_rate(*rates.front());
  CellSummary* worst =
      std::ranges::max(rates, {}, [](const CellSummary* cell) { return std::pair(is_broken(*cell), cell->verdict); });
  if (is_broken(*worst)) return {fmt::format("{}: none, because it is {}.", lead, name_of(worst->verdict)), worst};
  const auto failed = std::ranges::find_if(
      rates, [](const CellSummary* cell) { return why_not_sustained(*cell) || was_too_short(*cell); });
  const bool lacks_time = failed != rates.end() && !why_not_sustained(**failed);
  if (failed != rates.end() && tells_nothing_of_its_rate(**failed))
    return {fmt::format("{}: unknown, because {} arrivals/s could not be judged.", lead, rounded((*failed)->rate())),
            *failed};
  if (failed == rates.begin() && lacks_time)
    return {fmt::format("{}: unknown. {}", lead, why_too_short(**failed)), *failed};
  if (failed == rates.begin()) {
    return {fmt::format("{}: below {} arrivals/s, the lowest rate tried. There, {}.{}", lead,
                        rounded((*failed)->rate()), why_not_sustained(**failed).value(), doubt_of_one_run(**failed)),
            *failed};
  }

  CellSummary& sustained = **std::prev(failed);
  const bool lacks_repeat = sustained.is_from_capacity_search() && sustained.repeats.runs.size() == 1;
  const std::string figure =
      fmt::format("{} arrivals/s{}", rounded(sustained.rate()), lacks_repeat ? ", not confirmed by a repeat" : "");
  const std::string_view caveat = sustained.number(Column::sold_out) > sustained.number(Column::sold)
                                      ? R"( Most requests were answered "sold out", which is quicker than a sale.)"
                                      : "";
  if (failed == rates.end() || lacks_time) {
    return {fmt::format("{}: at least {}. {}{}{}", lead, figure,
                        lacks_time ? why_too_short(**failed) : "No higher rate was tried.",
                        limit_in_client_cpu(sustained.client_cpu_share(environment)), caveat),
            &sustained, sustained.rate()};
  }
  const CellSummary& too_high = **failed;
  const bool is_unfinished =
      sustained.is_from_capacity_search() && too_high.rate() > kCapacityResolution * sustained.rate();
  return {fmt::format("{}: {}. At {}/s, {}.{}{}{}{}", lead, figure, rounded(too_high.rate()),
                      why_not_sustained(too_high).value(), doubt_of_one_run(too_high),
                      is_unfinished ? " The search ended before it had tried the rates between these two." : "",
                      limit_in_stockbench(sustained, too_high, environment), caveat),
          &sustained, sustained.rate()};
}

// A search must try rates that are too high, so those do not fail the run.
void keep_only(CellSummary& decisive, const Rates& rates) {
  for (CellSummary* cell : rates) {
    const bool is_other_finding = is_broken(*cell) && cell->has_unexpected_verdict && !decisive.has_unexpected_verdict;
    cell->is_shown = cell == &decisive || is_other_finding;
    if (cell->is_shown) continue;
    cell->findings.clear();
    cell->doubts.clear();
  }
  const std::optional<std::string> reason = why_not_sustained(decisive);
  const bool is_expected = decisive.first().expects(decisive.verdict);
  if (reason && decisive.status() == ExitStatus::ok && !is_expected)
    decisive.findings.push_back(fmt::format("No rate was sustained: {}.", *reason));
}

}  // namespace

std::optional<std::string> why_not_sustained(const CellSummary& cell) {
  if (cell.verdict >= Verdict::unsafe) return fmt::format("it is {}", name_of(cell.verdict));
  const auto limit = std::ranges::find_if(cell.broken_limits, &BrokenLimit::is_upper);
  if (limit != cell.broken_limits.end()) return limit->text();
  if (cell.fell_behind())
    return fmt::format("a backlog of {} ms built up", rounded(cell.number(Column::backlog_ms).value()));
  if (cell.failed_too_many())
    return fmt::format("{} of the requests failed", percent_text(cell.number(Column::failed_share).value()));
  if (cell.verdict != Verdict::correct) return fmt::format("it is {}", name_of(cell.verdict));
  if (!cell.doubts.empty()) return "a limit was not measured";
  return std::nullopt;
}

bool is_broken(const CellSummary& cell) {
  const auto undersold_without_failures = [](const Run* run) {
    return run->verdict == Verdict::undersold && run->measures[Column::failed_share] == 0;
  };
  return cell.verdict >= Verdict::unsafe || std::ranges::any_of(cell.repeats.runs, undersold_without_failures);
}

bool tells_nothing_of_its_rate(const CellSummary& cell) {
  const bool may_hide_violation = std::ranges::any_of(kHarmColumns, [&](const HarmColumn& harm) {
    return harm.column != Column::undersold && cell.number(harm.column) > 0;
  });
  const bool was_overloaded = cell.fell_behind() || (cell.failed_too_many() && cell.number(Column::sold) > 0);
  return !cell.doubts.empty() && (may_hide_violation || !was_overloaded);
}

void find_capacities(Summary& summary) {
  Rates open_loops;
  for (CellSummary& cell : summary.cells) {
    if (cell.rate() > 0 && std::ranges::contains(cell.repeats.swept, SettingId::rate)) open_loops.push_back(&cell);
  }
  for (Rates& rates : grouped(open_loops, name_without_rate)) {
    const bool is_search = rates.front()->is_from_capacity_search();
    if (rates.size() < 2 && !is_search) continue;
    std::ranges::sort(rates, {}, &CellSummary::rate);
    const Capacity capacity = capacity_of(rates, summary.environment);
    for (CellSummary* cell : rates) {
      cell->capacity = capacity.rate;
      cell->is_one_of_several_rates = true;
    }
    summary.capacities.push_back(capacity.sentence);
    if (is_search) keep_only(*capacity.decisive, rates);
  }
}

}  // namespace stockbench
