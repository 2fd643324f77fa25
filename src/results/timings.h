#pragma once

#include <array>
#include <optional>
#include <vector>

#include "history/history_view.h"

namespace stockbench {

inline constexpr std::array<double, 12> kLatencyShares = {0.1,  0.25, 0.5,   0.75,  0.9,    0.95,
                                                          0.98, 0.99, 0.995, 0.999, 0.9999, 1};

struct Latency {
  Nanos least;
  Nanos mean;
  std::vector<Nanos> percentiles;  // at kLatencyShares

  Nanos at(double share) const;
};

// One of a fixed number of equal slices of the run.
struct Slice {
  int64_t sales = 0;
  std::optional<Nanos> p99;  // of the requests answered in it
};

// Exact, from the history.
struct Timings {
  Nanos length{};  // to the last answer
  int64_t timed_requests = 0;
  std::optional<Nanos> last_sale;
  std::optional<Latency> all;
  std::optional<Latency> sales;
  std::vector<Slice> slices;

  static Timings of(const HistoryView& history);
};

// In an open loop, the furthest that the n-th answer ever fell behind the n-th arrival.
Nanos longest_backlog(const HistoryView& history);
// The longest time without a sale from the fault onwards. `end` closes the last gap, if buyers still wanted stock.
// Nothing if no sale was made or wanted after the fault.
std::optional<Nanos> longest_stop(const HistoryView& history, Nanos fault, std::optional<Nanos> end);

}  // namespace stockbench
