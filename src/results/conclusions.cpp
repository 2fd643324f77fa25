#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "results/columns.h"
#include "results/summary.h"

namespace stockbench {
namespace {

using Group = std::vector<CellSummary*>;

constexpr size_t kNamesInASentence = 6;

// Cells compete only under the same load. These settings belong to the guard instead, as the opt-in ones do.
bool describes_load(const Setting& setting) {
  static const std::set<std::string> kOfTheGuard = {"item-order", "unique-key",  "isolation", "early-read", "precheck",
                                                    "lock-wait",  "max-retries", "backoff",   "jitter",     "timeout"};
  return setting.traits.scope != Setting::Scope::opt_in && !kOfTheGuard.contains(setting.name());
}

template <class Key>
std::vector<Group> grouped(Summary& summary, Key key_of) {
  std::vector<Group> groups;
  std::map<std::string, size_t> places;
  for (CellSummary& cell : summary.cells) {
    const auto [place, is_new] = places.emplace(key_of(cell), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&cell);
  }
  return groups;
}

std::string labels_of(const Group& group) {
  std::vector<std::string> labels;
  for (size_t at = 0; at < std::min(group.size(), kNamesInASentence); ++at) labels.push_back(group[at]->cell.label);
  if (group.size() > labels.size()) labels.push_back(fmt::format("{} more", group.size() - labels.size()));
  return fmt::to_string(fmt::join(labels, ", "));
}

double speed_of(const CellSummary* cell) { return cell->number("sales_per_second").value_or(0); }

std::string claim_conditions(const Json& row, const Json& environment) {
  const auto instances = static_cast<int64_t>(number_in(row, "instances").value_or(1));
  const bool delayed = number_in(row, "rtt_ms").value_or(0) > 0;
  const bool local = field(environment, "server_is_private") == true;
  return fmt::format("{}, {}", instances == 1 ? "one instance" : counted(instances, "instance"),
                     delayed ? setting_as_typed(setting_named("rtt"), field(row, "rtt_ms")) + " per round trip"
                     : local ? "no network delay"
                             : "no added network delay");
}

std::string rank(Group rivals, const Json& environment) {
  std::erase_if(rivals, [](const CellSummary* cell) { return !cell->may_win() || speed_of(cell) <= 0; });
  if (rivals.empty()) return "";
  std::ranges::stable_sort(rivals, std::greater(), speed_of);
  CellSummary& best = *rivals.front();
  const std::string claim =
      fmt::format("{} sales/s ({})", rounded(speed_of(&best)), claim_conditions(best.row, environment));
  if (!std::ranges::all_of(rivals,
                           [](const CellSummary* cell) { return cell->number("sales_per_second_low").has_value(); })) {
    best.row["rank"] = "fastest in this run";
    return fmt::format("Of the correct strategies, {} was fastest in this run: {}.", best.cell.label, claim);
  }
  std::erase_if(rivals, [&](const CellSummary* cell) {
    return cell->number("sales_per_second_high") < best.number("sales_per_second_low");
  });
  for (CellSummary* cell : rivals) cell->row["rank"] = rivals.size() == 1 ? "winner" : "tie";
  if (rivals.size() == 1)
    return fmt::format("The winner among the correct strategies is {}: {}.", best.cell.label, claim);
  return fmt::format("A tie between {}, whose 95% intervals overlap: up to {}.", labels_of(rivals), claim);
}

void rank_cells(Summary& summary) {
  const auto load_of = [](const CellSummary& cell) {
    const bool timed = cell.number("duration_ms").has_value();
    std::string load;
    for (const Setting& setting : settings_table()) {
      if (describes_load(setting) && !(timed && setting.name() == "requests"))
        load += text_in(cell.row, setting.column()) + "\n";
    }
    return load;
  };
  for (const Group& rivals : grouped(summary, load_of)) {
    // In an open loop the offered rate sets the pace, not the strategy.
    if (rivals.size() < 2 || rivals.front()->number("rate")) continue;
    if (std::string sentence = rank(rivals, summary.environment); !sentence.empty())
      summary.conclusions.push_back(sentence);
  }
}

void find_capacities(Summary& summary) {
  const auto without_rate = [](const CellSummary& cell) {
    return replaced(cell.cell.label + " ", fmt::format(" rate={} ", text_in(cell.row, "rate")), " ");
  };
  for (Group& sweep : grouped(summary, without_rate)) {
    if (sweep.size() < 2 || !sweep.front()->number("rate") || field(sweep.front()->row, "kept_limits").is_null())
      continue;
    std::ranges::sort(sweep, {}, [](const CellSummary* cell) { return cell->number("rate"); });
    const auto broke =
        std::ranges::find_if(sweep, [](const CellSummary* cell) { return !cell->kept_limits || !cell->may_win(); });
    const std::string name = trimmed(without_rate(*sweep.front()));
    if (broke == sweep.begin()) {
      summary.conclusions.push_back(fmt::format("Capacity of {}: below {} arrivals/s, the lowest rate tried.", name,
                                                rounded(sweep.front()->number("rate").value_or(0))));
      continue;
    }
    const CellSummary& highest = **(broke - 1);
    const Json capacity = field(highest.row, "rate");
    for (CellSummary* cell : sweep) cell->row["capacity"] = capacity;
    summary.conclusions.push_back(fmt::format("Capacity of {}: {} arrivals/s within its limits{}.", name,
                                              rounded(highest.number("rate").value_or(0)),
                                              broke == sweep.end() ? ", the highest rate tried" : ""));
  }
}

bool fell_behind(const CellSummary& cell) {
  const auto rate = cell.number("rate");
  const double offered_ms = rate ? 1000 * cell.number("requests").value_or(0) / *rate : 0;
  return cell.number("backlog_ms").value_or(0) > std::max(100.0, offered_ms / 20);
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
  const auto is_control = [](const CellSummary& cell) { return text_in(cell.row, "strategy") == "none"; };
  const double cores =
      number_in(summary.environment, "cpu_limit").value_or(number_in(summary.environment, "cores").value_or(1));

  caution(
      "The control survived ({}), so this run proves nothing about the other strategies' safety. Raise the contention.",
      [&](const CellSummary& cell) { return is_control(cell) && cell.verdict == Verdict::correct; });
  caution("Expected to break, but did not in this run: {}.", [&](const CellSummary& cell) {
    return !is_control(cell) && cell.verdict == Verdict::correct && !field(cell.row, "expect").is_null();
  });
  caution("Correct, but failed more than 1% of requests, and so not ranked: {}.",
          [](const CellSummary& cell) { return cell.verdict == Verdict::correct && !cell.may_win(); });
  caution("No order was cancelled by {}, so cancellations were not tested. Lower --threads, or raise --requests.",
          [](const CellSummary& cell) {
            const std::vector<double> cancelled = cell.cell.values("cancelled");
            return cell.number("cancel_share") > 0 && std::ranges::count(cancelled, 0) == std::ssize(cancelled);
          });
  caution("The offered rate was not sustained by {}: a backlog built up, and the latency includes it.", fell_behind);
  caution("stockbench itself used up most of the CPU with {}, so it may have set the pace. Give it more cores.",
          [&](const CellSummary& cell) {
            const double seconds = cell.number("seconds").value_or(0);
            return seconds > 0.1 && cell.number("client_cpu_seconds").value_or(0) > 0.7 * cores * seconds;
          });
  if (const std::string build = text_in(summary.environment, "build_type"); build == "Debug") {
    summary.cautions.emplace_back("This is a debug build, so its timings are too slow.");
  }
}

}  // namespace stockbench
