#include <algorithm>

#include "base/text.h"
#include "results/capacity.h"
#include "results/summary.h"

namespace stockbench {
namespace {

using Rivals = std::vector<CellSummary*>;

// With more loads than this, one sentence names the winners of all.
constexpr size_t kMostLoadsListed = 3;

double speed_of(const CellSummary* cell) { return cell->number(Column::sales_per_second).value_or(0); }
std::optional<Interval> speed_interval(const CellSummary* cell) { return cell->intervals[Column::sales_per_second]; }

std::string claim_conditions(const CellSummary& cell, const Environment& environment) {
  const auto typed = [&](SettingId id) { return typed_value(cell.first().settings, id); };
  const auto instances = static_cast<int64_t>(cell.setting(SettingId::instances).value_or(1));
  std::vector<std::string> parts = {instances == 1 ? "one instance" : counted(instances, "instance")};
  if (cell.setting(SettingId::rtt) > 0) {
    parts.push_back(typed(SettingId::rtt) + " per round trip");
  } else {
    parts.emplace_back(environment.server_is_private ? "no network delay" : "no added network delay");
  }
  if (cell.setting(SettingId::redis_rtt) != cell.setting(SettingId::rtt))
    parts.push_back(typed(SettingId::redis_rtt) + " to Redis");
  if (cell.setting(SettingId::commit_delay) > 0) parts.push_back(typed(SettingId::commit_delay) + " per commit");
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string_view qualified(const CellSummary& cell) {
  return cell.has_limits() ? "the correct strategies that kept their limits" : "the correct strategies";
}

// Marks the fastest of the cells, and gives the sentence that says so.
std::string rank_by_speed(Rivals rivals, const Environment& environment) {
  std::ranges::stable_sort(rivals, std::greater(), speed_of);
  CellSummary& best = *rivals.front();
  const std::string claim =
      fmt::format("{} sales/s ({})", rounded(speed_of(&best)), claim_conditions(best, environment));

  const std::optional<Interval> best_interval = speed_interval(&best);
  if (!best_interval || std::ranges::any_of(rivals, [](const CellSummary* cell) { return !speed_interval(cell); })) {
    best.rank = Rank::fastest_in_this_run;
    return fmt::format("Of {}, {} was fastest in this run: {}.", qualified(best), best.label(), claim);
  }
  std::erase_if(rivals, [best_low = best_interval->low](const CellSummary* cell) {
    const std::optional<Interval> interval = speed_interval(cell);
    return interval && interval->high < best_low;
  });
  if (rivals.size() == 1) {
    best.rank = Rank::winner;
    return fmt::format("The winner among {} is {}: {}.", qualified(best), best.label(), claim);
  }
  for (CellSummary* cell : rivals) cell->rank = Rank::tie;
  return fmt::format("A tie between {}, whose 95% intervals overlap: up to {}.",
                     labels_of({rivals.begin(), rivals.end()}), claim);
}

std::string rank_by_capacity(Rivals rivals, const Environment& environment) {
  std::ranges::stable_sort(rivals, std::greater(), &CellSummary::rate);
  const CellSummary& best = *rivals.front();
  std::erase_if(rivals, [&](const CellSummary* cell) { return kCapacityResolution * cell->rate() < best.rate(); });
  std::vector<std::string> names;
  for (CellSummary* cell : rivals) {
    cell->rank = rivals.size() == 1 ? Rank::winner : Rank::tie;
    names.push_back(cell->repeats.label_without(SettingId::rate));
  }
  return fmt::format("{} {}: {} arrivals/s ({}).",
                     rivals.size() == 1 ? "The highest capacity is that of" : "A tie for the highest capacity between",
                     listed(names), rounded(best.rate()), claim_conditions(best, environment));
}

// Cells compete only under the same load, whatever their guards.
RunSettings load_of(const CellSummary& cell) {
  using enum SettingId;
  RunSettings load;
  for (const Setting& setting : settings_table()) {
    if (setting.traits.role == Setting::Role::load) load[setting.id] = cell.repeats.key.settings[setting.id];
  }
  if (!cell.is_from_capacity_search()) return load;
  for (const SettingId chosen : {duration, stock}) {
    if (!std::ranges::contains(cell.repeats.swept, chosen)) load[chosen].reset();
  }
  load[rate] = kAutoRate;
  return load;
}

std::string winners_of_all_loads(const Summary& summary, size_t loads) {
  const CellList ranked = where(summary.shown(), [](const CellSummary& cell) { return cell.rank.has_value(); });
  std::vector<CellList> cases = by_case(ranked);
  std::ranges::stable_sort(cases, std::greater(), &CellList::size);
  std::vector<std::string> counts;
  for (const CellList& won : cases) {
    const std::string where = won.size() == 1 ? " (" + won.front()->label() + ")" : "";
    counts.push_back(fmt::format("{} in {}{}", won.front()->first().case_name, won.size(), where));
  }
  return fmt::format("The fastest of {}, over {} different loads: {}. A tie counts for each.",
                     qualified(*ranked.front()), loads, listed(counts));
}

}  // namespace

void rank_cells(Summary& summary) {
  Rivals cells;
  for (CellSummary& cell : summary.cells) {
    // At a given rate, that sets the pace and not the strategy.
    if (cell.is_shown && (cell.rate() == 0 || cell.is_from_capacity_search())) cells.push_back(&cell);
  }
  for (Rivals& rivals : grouped(cells, load_of)) {
    if (rivals.size() < 2) continue;
    const bool by_capacity = rivals.front()->is_from_capacity_search();
    std::erase_if(rivals, [&](const CellSummary* cell) {
      return !cell->may_win() || cell->first().strategy.is_control || speed_of(cell) <= 0 ||
             (by_capacity && !cell->capacity);
    });
    if (!rivals.empty())
      summary.winners.push_back((by_capacity ? rank_by_capacity : rank_by_speed)(rivals, summary.environment));
  }
  if (summary.winners.size() > kMostLoadsListed)
    summary.winners = {winners_of_all_loads(summary, summary.winners.size())};
}

}  // namespace stockbench
