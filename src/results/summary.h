#pragma once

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

struct CellSummary {
  CellRuns repeats;
  Verdict verdict;
  PerColumn<std::optional<double>> measures = {};  // over the repeats, as each column's entry says
  PerColumn<std::optional<Interval>> intervals = {};
  std::vector<std::string> findings = {};  // why it fails the run: an unexpected verdict, an exceeded limit
  std::vector<std::string> doubts = {};    // why it cannot be judged
  bool kept_limits = true;
  std::optional<Rank> rank = {};
  std::optional<double> capacity = {};  // arrivals a second

  const Run& first() const { return repeats.first(); }
  std::string label() const { return repeats.label(); }
  std::optional<double> number(Column column) const { return measures[column]; }
  std::optional<double> setting(SettingId id) const { return first().settings[id]; }
  ExitStatus status() const;
  bool has_limits() const { return !first().evidence.limits.empty(); }
  bool may_win() const {
    return verdict == Verdict::correct && number(Column::failed_share).value_or(0) <= kMostFailedShare;
  }
};

// What a result comes to. It points into the Result.
struct Summary {
  explicit Summary(const Result& result);

  const Environment& environment;
  std::vector<CellSummary> cells;
  std::vector<std::string> conclusions;  // the winners, and capacities
  std::vector<std::string> cautions;     // what limits them

  const std::string& scenario() const { return cells.front().first().scenario; }
  // Nothing unless all cells have the same value.
  std::optional<double> common_setting(SettingId id) const;
  ExitStatus status() const;
  // "MySQL 8.4.2 (private, durable commits), Redis 7.0.15, 2 cores"
  std::string conditions() const;
  // "threads 100, requests 1,000, stock 500, pool 10", as far as the cells agree.
  std::string load() const;
};

// The steps of the constructor after the cells are made.
void draw_conclusions(Summary& summary);
void add_cautions(Summary& summary);

}  // namespace stockbench
