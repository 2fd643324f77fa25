#pragma once

#include <array>
#include <string>

#include "base/errors.h"
#include "results/intervals.h"

namespace stockbench {

// What a comparison looks at.
enum class Metric {
  throughput,
  total_throughput,  // over all slices together, so that rare long stalls count
  whole_throughput,  // of whole runs, so that a cost counts that short slices do not reach
  latency,
  failed_share,
  statements,
  commands,
  retries,
};

struct MetricInfo {
  enum class Kind {
    speed,    // higher is better; its change is relative
    latency,  // lower is better; its change is relative
    share,    // lower is better; its change is a difference
    count,    // it is shown and not judged; its change is a difference
  };

  std::string_view key;    // in JSON
  std::string_view label;  // in a table
  std::string_view noun;   // at the start of a sentence
  Kind kind;

  bool is_relative() const { return kind == Kind::speed || kind == Kind::latency; }
};
const MetricInfo& info_of(Metric metric);

// One metric on the two sides.
struct Change {
  Metric metric;
  double base;
  double now;
  double estimate;  // -0.05 is 5% less, if it is relative
  Interval interval;
  ExitStatus status = ExitStatus::ok;

  // From the logarithms of ratios.
  static Change of_logs(Metric metric, double base, double now, double estimate, Interval interval);

  std::string value_text(double value) const;
  // "-5.2%", "+30.0 pt" (percentage points) or "+1.00"
  std::string change_text(double change) const;
  // "-6.0% to -4.1%", "+3.0% to unknown" or "unknown"
  std::string interval_text() const;
};

// A side that sold nothing counts as this many sales a second, so that it has a logarithm.
inline constexpr double kSpeedOfNoSales = 1e-6;

}  // namespace stockbench
