#pragma once

#include "base/errors.h"
#include "results/result.h"

namespace stockbench {

struct CellSummary {
  CellRuns cell;
  Verdict verdict;
  Json row;                           // as in result.json's `summary`
  std::vector<std::string> findings;  // why it fails the run: a verdict that was not expected, a limit passed
  std::vector<std::string> doubts;    // why it cannot be judged
  bool kept_limits = true;

  std::optional<double> number(std::string_view column) const { return number_in(row, column); }
  // Correct, and failing at most 1% of its requests.
  bool may_win() const { return verdict == Verdict::correct && number("failed_share").value_or(0) <= 0.01; }
  // The sentences of its worst run.
  std::vector<std::string> evidence() const;
};

// What a result comes to. It points into the Result.
struct Summary {
  explicit Summary(const Result& result);

  const Json& environment;
  std::vector<CellSummary> cells;
  std::vector<std::string> conclusions;  // the winners, and capacities
  std::vector<std::string> cautions;     // what limits them

  ExitStatus status() const;
  // "MySQL 8.4.2 (private, durable commits), Redis 7.0.15, 2 cores"
  std::string conditions() const;
  // "100 threads, 1,000 requests, stock 500, pool 10", as far as the cells agree.
  std::string load() const;
};

// The steps of the constructor after the cells are made.
void draw_conclusions(Summary& summary);
void add_cautions(Summary& summary);

}  // namespace stockbench
