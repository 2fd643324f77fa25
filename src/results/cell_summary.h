#pragma once

#include <functional>
#include <map>

#include "base/errors.h"
#include "results/result.h"
#include "results/statistics.h"

namespace stockbench {

// A cell that fails a larger share of its requests is not ranked.
inline constexpr double kMostFailedShare = 0.01;

enum class Rank {
  fastest_in_this_run,  // too few repeats for an interval
  winner,
  tie,
};

struct BrokenLimit {
  Column column;
  double value;
  double bound;

  bool is_upper() const { return value > bound; }
  // How many times too high or too low it is. It can be infinite.
  double factor() const { return is_upper() ? value / bound : bound / value; }
  // "latency_p99_ms is 950 ms, above its limit of 200 ms (4.75 times as much)"
  std::string text() const;
};

// The repeats of one cell, judged.
struct CellSummary {
  CellRuns repeats;
  Verdict verdict;
  PerColumn<std::optional<double>> measures = {};  // over the repeats, as each column's entry says
  PerColumn<std::optional<Interval>> intervals = {};
  bool has_unexpected_verdict = false;
  std::vector<BrokenLimit> broken_limits = {};  // the furthest from its bound comes first
  bool kept_limits = true;                      // false too if a limit cannot be judged
  std::vector<std::string> findings = {};       // why it fails the run: an unexpected verdict, an exceeded limit
  std::vector<std::string> doubts = {};         // why it cannot be judged
  std::optional<Rank> rank = {};
  std::optional<double> capacity = {};  // arrivals a second
  bool is_one_of_several_rates = false;
  bool is_shown = true;

  static CellSummary of(CellRuns runs);

  const Run& first() const { return repeats.first(); }
  std::string label() const { return repeats.label(); }
  // A cell that stands for a whole search is named without its rate.
  std::string short_label() const {
    return capacity && is_from_capacity_search() ? repeats.label_without(SettingId::rate) : label();
  }
  std::optional<double> number(Column column) const { return measures[column]; }
  std::optional<double> setting(SettingId id) const { return first().settings[id]; }
  // Zero in a closed loop.
  double rate() const { return setting(SettingId::rate).value_or(0); }
  ExitStatus status() const;
  bool has_limits() const { return !first().evidence.limits.empty(); }
  bool is_from_capacity_search() const { return first().evidence.capacity_search.has_value(); }
  // Higher is worse: a finding, then a doubt, then the verdict, the amount of harm, and the distance from a limit.
  std::tuple<bool, bool, Verdict, double, double> badness() const;
  bool failed_too_many() const { return number(Column::failed_share) > kMostFailedShare; }
  // A strategy that breaks, or that fails its buyers, can be faster than any that works.
  bool has_valid_timings() const { return verdict == Verdict::correct && !failed_too_many(); }
  bool may_win() const { return has_valid_timings() && kept_limits; }
  // In an open loop: a backlog built up.
  bool fell_behind() const;
  // Of the CPU time that this machine has, the share that stockbench needs for this cell's pace.
  double client_cpu_share(const Environment& environment) const;
};

using CellList = std::vector<const CellSummary*>;

// In the order in which each key first comes.
template <class Cell, class KeyOf>
std::vector<std::vector<Cell*>> grouped(const std::vector<Cell*>& cells, KeyOf key_of) {
  std::vector<std::vector<Cell*>> groups;
  std::map<std::decay_t<std::invoke_result_t<KeyOf, const CellSummary&>>, size_t> indexes;
  for (Cell* cell : cells) {
    const auto [entry, is_new] = indexes.emplace(std::invoke(key_of, *cell), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(cell);
  }
  return groups;
}

CellList where(CellList cells, const std::function<bool(const CellSummary&)>& applies);
std::vector<CellList> by_case(const CellList& cells);
const CellSummary& worst_of(const CellList& cells);
// "a, b and 3 more"
std::string listed(std::vector<std::string> names);
// Their labels, in that form. A case with several of them is named once, with their count.
std::string labels_of(const CellList& cells);

}  // namespace stockbench
