#pragma once

#include <array>

#include "base/errors.h"
#include "results/result.h"

namespace stockbench {

inline constexpr double kDefaultThresholdPercent = 5;

// The medians of one measure on the two sides.
struct Change {
  std::string column;
  std::optional<double> base = {};
  std::optional<double> now = {};
  bool regressed = false;
};

struct CellChange {
  std::string label;
  std::string strategy;
  Verdict base_verdict{};
  std::optional<Verdict> verdict = {};  // nothing if the new result lacks the cell
  std::array<Change, 2> changes = {{{"sales_per_second"}, {"sale_latency_p99_ms"}}};
  ExitStatus status = ExitStatus::ok;
  std::vector<std::string> reasons = {};
};

struct Comparison {
  double threshold_percent = kDefaultThresholdPercent;
  std::optional<double> machine_slowdown;  // by the probes; 1 is none
  std::vector<CellChange> cells;
  std::vector<std::string> differences;
  std::vector<std::string> remarks;

  ExitStatus status() const;
  std::string conclusion() const;
};

Comparison compare(const Result& base, const Result& now, double threshold_percent);

// A finding outranks "cannot judge", which outranks "all well".
ExitStatus worse_of(ExitStatus left, ExitStatus right);

}  // namespace stockbench
