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
  if (std::string cpu_limit = limit_in_client_cpu(share); !cpu_limit.empty()) return cpu_limit;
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
  const auto time_of = [&](SettingId id) { return Nanos(std::llround(cell.setting(id).value_or(0))); };
  const Settings load{.rate = cell.rate(), .ramp = time_of(SettingId::ramp)};
  const Nanos length = cell.setting(SettingId::duration)
                           ? time_of(SettingId::duration)
                           : from_seconds(load.seconds_for_arrivals(cell.setting(SettingId::requests).value_or(0)));
  return length - load.ramp < kLeastTimeAtFullRate;
}

std::string why_too_short(const CellSummary& cell) {
  return fmt::format(
      "The run at {}/s had less than 1 s at its full rate, which is too short to show a backlog. Give it a longer "
      "--duration.",
      rounded(cell.rate()));
}

// Where the sustained rates end. At least one of the two is there.
struct Boundary {
  CellSummary* sustained;  // the highest rate up to which all are sustained
  CellSummary* next;       // too high, too short or not judged
};

Boundary boundary_of(const Rates& rates) {
  const auto next = std::ranges::find_if(
      rates, [](const CellSummary* cell) { return why_not_sustained(*cell) || was_too_short(*cell); });
  return {next == rates.begin() ? nullptr : *std::prev(next), next == rates.end() ? nullptr : *next};
}

std::string without_sustained_rate(const CellSummary& lowest) {
  const std::optional<std::string> reason = why_not_sustained(lowest);
  if (!reason) return "unknown. " + why_too_short(lowest);
  return fmt::format("below {} arrivals/s, the lowest rate tried. There, {}.{}", rounded(lowest.rate()), *reason,
                     doubt_of_one_run(lowest));
}

std::string with_sustained_rate(const CellSummary& sustained, const CellSummary* next, const Environment& environment) {
  const bool lacks_repeat = sustained.is_from_capacity_search() && sustained.repeats.runs.size() == 1;
  const std::string figure =
      fmt::format("{} arrivals/s{}", rounded(sustained.rate()), lacks_repeat ? ", not confirmed by a repeat" : "");
  const std::string_view caveat = sustained.number(Column::sold_out) > sustained.number(Column::sold)
                                      ? R"( Most requests were answered "sold out", which is quicker than a sale.)"
                                      : "";
  const std::optional<std::string> why_too_high = next ? why_not_sustained(*next) : std::nullopt;
  if (!why_too_high) {
    return fmt::format("at least {}. {}{}{}", figure, next ? why_too_short(*next) : "No higher rate was tried.",
                       limit_in_client_cpu(sustained.client_cpu_share(environment)), caveat);
  }
  const bool is_unfinished =
      sustained.is_from_capacity_search() && next->rate() > kCapacityResolution * sustained.rate();
  return fmt::format("{}. At {}/s, {}.{}{}{}{}", figure, rounded(next->rate()), *why_too_high, doubt_of_one_run(*next),
                     is_unfinished ? " The search ended before it had tried the rates between these two." : "",
                     limit_in_stockbench(sustained, *next, environment), caveat);
}

struct Capacity {
  std::string text;
  CellSummary* decisive;  // the cell that stands for all
  std::optional<double> rate = {};
};

Capacity capacity_of(const Rates& rates, const Environment& environment) {
  CellSummary* worst =
      std::ranges::max(rates, {}, [](const CellSummary* cell) { return std::pair(is_broken(*cell), cell->verdict); });
  if (is_broken(*worst)) return {fmt::format("none, because it is {}.", name_of(worst->verdict)), worst};
  const auto [sustained, next] = boundary_of(rates);
  if (next && tells_nothing_of_its_rate(*next))
    return {fmt::format("unknown, because {} arrivals/s could not be judged.", rounded(next->rate())), next};
  if (!sustained) return {without_sustained_rate(*next), next};
  return {with_sustained_rate(*sustained, next, environment), sustained, sustained->rate()};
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
    summary.capacities.push_back(fmt::format("Capacity of {}: {}", name_without_rate(*rates.front()), capacity.text));
    if (is_search) keep_only(*capacity.decisive, rates);
  }
}

}  // namespace stockbench
