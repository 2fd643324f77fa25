#pragma once

#include "base/errors.h"
#include "results/result.h"

namespace stockbench {

inline constexpr double kDefaultThresholdPercent = 5;

// The medians of one measure on the two sides.
struct Change {
  Column column;
  bool is_throughput;  // so higher is better
  std::optional<double> base = {};
  std::optional<double> now = {};
  bool regressed = false;
};

struct CellChange {
  std::string label;
  RunStrategy strategy;
  Verdict base_verdict{};
  std::optional<Verdict> verdict = {};  // nothing if the new result lacks the cell
  Change speed = {Column::sales_per_second, true};
  Change latency = {Column::sale_latency_p99_ms, false};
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
