#pragma once

#include <optional>
#include <vector>

#include "history/history_view.h"
#include "results/run.h"

namespace stockbench {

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

// Sales a second, without the time in which the last buyers finish with no new request behind them. After a backoff
// that time can be most of a short run. Nothing with no sale.
std::optional<double> steady_sales_per_second(const HistoryView& history, const Timings& timings);
// In an open loop, the furthest that the n-th answer ever fell behind the n-th arrival.
Nanos longest_backlog(const HistoryView& history);
// The longest time without a sale from the fault onwards. `end` closes the last gap, if buyers still wanted stock.
// Nothing if no sale was made or wanted after the fault.
std::optional<Nanos> longest_stop(const HistoryView& history, Nanos fault, std::optional<Nanos> end);

}  // namespace stockbench
