#include <algorithm>
#include <map>

#include "base/text.h"
#include "results/summary.h"

namespace stockbench {
namespace {

using Group = std::vector<CellSummary*>;

constexpr size_t kNamesInASentence = 6;
// A backlog counts once it is longer than both of these.
constexpr double kLeastBacklogMillis = 100;
constexpr double kLeastBacklogShare = 0.05;  // of the time over which requests arrived
// stockbench may have set the pace if it used this share of the cores, in a run long enough to tell.
constexpr double kBusyClientShare = 0.7;
constexpr double kLeastSecondsForCpu = 0.1;

// In the order in which each key first comes.
template <class KeyOf>
std::vector<Group> grouped(Summary& summary, KeyOf key_of) {
  std::vector<Group> groups;
  std::map<std::invoke_result_t<KeyOf, const CellSummary&>, size_t> indexes;
  for (CellSummary& cell : summary.cells) {
    const auto [entry, is_new] = indexes.emplace(key_of(cell), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&cell);
  }
  return groups;
}

std::string labels_of(const Group& group) {
  std::vector<std::string> labels;
  for (size_t at = 0; at < std::min(group.size(), kNamesInASentence); ++at) labels.push_back(group[at]->label());
  if (group.size() > labels.size()) labels.push_back(fmt::format("{} more", group.size() - labels.size()));
  return fmt::to_string(fmt::join(labels, ", "));
}

double speed_of(const CellSummary* cell) { return cell->number(Column::sales_per_second).value_or(0); }
std::optional<Interval> speed_interval(const CellSummary* cell) { return cell->intervals[Column::sales_per_second]; }
double rate_of(const CellSummary* cell) { return cell->setting(SettingId::rate).value_or(0); }

std::string claim_conditions(const CellSummary& cell, const Environment& environment) {
  const auto instances = static_cast<int64_t>(cell.setting(SettingId::instances).value_or(1));
  std::string delay = environment.server_is_private ? "no network delay" : "no added network delay";
  if (cell.setting(SettingId::rtt) > 0) delay = typed_value(cell.first().settings, SettingId::rtt) + " per round trip";
  return fmt::format("{}, {}", instances == 1 ? "one instance" : counted(instances, "instance"), delay);
}

// Marks the fastest of the cells, and gives the sentence that says so. Nothing if none may win.
std::optional<std::string> rank(Group rivals, const Environment& environment) {
  std::erase_if(rivals, [](const CellSummary* cell) { return !cell->may_win() || speed_of(cell) <= 0; });
  if (rivals.empty()) return std::nullopt;
  std::ranges::stable_sort(rivals, std::greater(), speed_of);
  CellSummary& best = *rivals.front();
  const std::string claim =
      fmt::format("{} sales/s ({})", rounded(speed_of(&best)), claim_conditions(best, environment));

  const std::optional<Interval> best_interval = speed_interval(&best);
  if (!best_interval || std::ranges::any_of(rivals, [](const CellSummary* cell) { return !speed_interval(cell); })) {
    best.rank = Rank::fastest_in_this_run;
    return fmt::format("Of the correct strategies, {} was fastest in this run: {}.", best.label(), claim);
  }
  std::erase_if(rivals, [best_low = best_interval->low](const CellSummary* cell) {
    const std::optional<Interval> interval = speed_interval(cell);
    return interval && interval->high < best_low;
  });
  if (rivals.size() == 1) {
    best.rank = Rank::winner;
    return fmt::format("The winner among the correct strategies is {}: {}.", best.label(), claim);
  }
  for (CellSummary* cell : rivals) cell->rank = Rank::tie;
  return fmt::format("A tie between {}, whose 95% intervals overlap: up to {}.", labels_of(rivals), claim);
}

// Cells compete only under the same load, whatever their guards.
RunSettings load_of(const CellSummary& cell) {
  RunSettings load;
  for (const Setting& setting : settings_table()) {
    if (setting.traits.role == Setting::Role::load) load[setting.id] = cell.repeats.key.settings[setting.id];
  }
  return load;
}

void rank_cells(Summary& summary) {
  for (const Group& rivals : grouped(summary, load_of)) {
    // In an open loop the offered rate sets the pace, not the strategy.
    if (rivals.size() < 2 || rate_of(rivals.front()) > 0) continue;
    if (const auto sentence = rank(rivals, summary.environment)) summary.conclusions.push_back(*sentence);
  }
}

// The cells differ only in their rate.
std::string find_capacity(Group sweep, const std::string& name) {
  std::ranges::sort(sweep, {}, rate_of);
  const auto first_broken =
      std::ranges::find_if(sweep, [](const CellSummary* cell) { return !cell->kept_limits || !cell->may_win(); });
  if (first_broken == sweep.begin()) {
    return fmt::format("Capacity of {}: below {} arrivals/s, the lowest rate tried.", name,
                       rounded(rate_of(sweep.front())));
  }
  const double capacity = rate_of(*std::prev(first_broken));
  for (CellSummary* cell : sweep) cell->capacity = capacity;
  return fmt::format("Capacity of {}: {} arrivals/s within its limits{}.", name, rounded(capacity),
                     first_broken == sweep.end() ? ", the highest rate tried" : "");
}

void find_capacities(Summary& summary) {
  const auto without_rate = [](const CellSummary& cell) {
    return cell.repeats.label_without(rate_of(&cell) > 0 ? std::optional(SettingId::rate) : std::nullopt);
  };
  for (const Group& sweep : grouped(summary, without_rate)) {
    if (sweep.size() < 2 || rate_of(sweep.front()) == 0 || !sweep.front()->has_limits()) continue;
    summary.conclusions.push_back(find_capacity(sweep, without_rate(*sweep.front())));
  }
}

bool control_survived(const CellSummary& cell) {
  return cell.first().strategy.is_control && cell.verdict == Verdict::correct;
}

bool did_not_break_as_expected(const CellSummary& cell) {
  return !cell.first().strategy.is_control && cell.verdict == Verdict::correct && !cell.first().expect.empty();
}

bool failed_too_many(const CellSummary& cell) { return cell.verdict == Verdict::correct && !cell.may_win(); }

bool cancelled_nothing(const CellSummary& cell) {
  const std::vector<double> cancelled = cell.repeats.values(Column::cancelled);
  return cell.setting(SettingId::cancel_share) > 0 && std::ranges::count(cancelled, 0) == std::ssize(cancelled);
}

bool fell_behind(const CellSummary& cell) {
  const double rate = rate_of(&cell);
  const double offered_ms = rate > 0 ? 1000 * cell.setting(SettingId::requests).value_or(0) / rate : 0;
  return cell.number(Column::backlog_ms) > std::max(kLeastBacklogMillis, kLeastBacklogShare * offered_ms);
}

bool client_was_busy(const CellSummary& cell, const Environment& environment) {
  const double cores = environment.cpu_limit.value_or(static_cast<double>(environment.cores));
  const double seconds = cell.number(Column::seconds).value_or(0);
  return seconds > kLeastSecondsForCpu && cell.number(Column::client_cpu_seconds) > kBusyClientShare * cores * seconds;
}

}  // namespace

void draw_conclusions(Summary& summary) {
  rank_cells(summary);
  find_capacities(summary);
}

void add_cautions(Summary& summary) {
  const auto caution = [&](fmt::format_string<std::string> sentence, auto applies) {
    Group group;
    for (CellSummary& cell : summary.cells) {
      if (applies(cell)) group.push_back(&cell);
    }
    if (!group.empty()) summary.cautions.push_back(fmt::format(sentence, labels_of(group)));
  };
  caution(
      "The control survived ({}), so this run proves nothing about the other strategies' safety. Raise the contention.",
      control_survived);
  caution("Expected to break, but did not in this run: {}.", did_not_break_as_expected);
  caution("Correct, but failed more than 1% of requests, and so not ranked: {}.", failed_too_many);
  caution("No order was cancelled by {}, so cancellations were not tested. Lower --threads, or raise --requests.",
          cancelled_nothing);
  caution("The offered rate was not sustained by {}: a backlog built up, and the latency includes it.", fell_behind);
  caution("stockbench itself used up most of the CPU with {}, so it may have set the pace. Give it more cores.",
          [&](const CellSummary& cell) { return client_was_busy(cell, summary.environment); });
  if (summary.environment.is_debug_build()) {
    summary.cautions.emplace_back("This is a debug build, so its timings are too slow.");
  }
}

}  // namespace stockbench
