#include "measure/timings.h"

#include <algorithm>
#include <numeric>

#include "results/statistics.h"

namespace stockbench {
namespace {

constexpr int64_t kSlices = 40;

bool was_timed(const Record& record) { return record.has(Flag::started); }

std::optional<Latency> latency_of(std::span<Nanos> values) {
  if (values.empty()) return std::nullopt;
  double total = 0;  // a hundred million long waits would overflow a count of nanoseconds
  for (const Nanos value : values) total += in_nanos(value);
  const Nanos mean(static_cast<int64_t>(total / static_cast<double>(values.size())));
  return Latency{std::ranges::min(values), mean, percentiles(values, kLatencyShares)};
}

}  // namespace

Nanos Latency::at(double share) const {
  return percentiles[static_cast<size_t>(std::ranges::find(kLatencyShares, share) - kLatencyShares.begin())];
}

Timings Timings::of(const HistoryView& history) {
  Timings timings;
  for (const Record& record : history.records) {
    if (!was_timed(record)) continue;
    ++timings.timed_requests;
    timings.length = std::max(timings.length, record.answered);
    if (record.outcome == Outcome::sold) timings.last_sale = std::max(timings.last_sale.value_or(0s), record.answered);
  }

  // One array serves three times over: laid out by slice, then whole, then for the sales alone.
  const int64_t slices = std::clamp<int64_t>(timings.timed_requests / 10, 1, kSlices);
  const Nanos width = timings.length / slices + 1ns;
  timings.slices.resize(static_cast<size_t>(slices));
  std::vector<size_t> starts(timings.slices.size() + 1);
  for (const Record& record : history.records) {
    if (was_timed(record)) ++starts[static_cast<size_t>(record.answered / width) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<size_t> ends = starts;
  std::vector<Nanos> latencies(starts.back());
  for (const Record& record : history.records) {
    if (!was_timed(record)) continue;
    const auto slice = static_cast<size_t>(record.answered / width);
    latencies[ends[slice]++] = record.answered - record.arrived;
    timings.slices[slice].sales += record.outcome == Outcome::sold ? 1 : 0;
  }
  for (size_t slice = 0; slice < timings.slices.size(); ++slice) {
    const auto values = std::span(latencies).subspan(starts[slice], ends[slice] - starts[slice]);
    if (!values.empty()) timings.slices[slice].p99 = percentiles(values, std::array{0.99})[0];
  }
  timings.all = latency_of(latencies);

  latencies.clear();
  for (const Record& record : history.records) {
    if (record.outcome == Outcome::sold) latencies.push_back(record.answered - record.arrived);
  }
  timings.sales = latency_of(latencies);
  return timings;
}

// The time ends at one of the sales that follow the last arrival: the one that gives the highest rate. A fixed end
// would count too few sales where buyers are answered in waves, and an earlier end would hide a stall.
//
// Example: 8 buyers are sold 1,600 units in the 1 s in which requests arrive. The last 7 wake from their backoff one by
// one, until 1.6 s. The rate is 1,601 in 1.001 s, and not 1,608 in 1.6 s.
std::optional<double> steady_sales_per_second(const HistoryView& history, const Timings& timings) {
  constexpr double kLeastShareCounted = 0.9;
  const Nanos last_sale = timings.last_sale.value_or(0s);
  if (last_sale == 0s) return std::nullopt;
  Nanos last_arrival{0};
  int64_t sales = 0;
  for (const Record& record : history.records) {
    if (was_timed(record)) last_arrival = std::max(last_arrival, record.arrived);
    if (record.outcome == Outcome::sold) ++sales;
  }
  std::vector<Nanos> ends;
  for (const Record& record : history.records) {
    const bool is_late = record.answered > last_arrival || record.answered == last_sale;
    if (record.outcome == Outcome::sold && is_late) ends.push_back(record.answered);
  }
  std::ranges::sort(ends, std::greater());
  double best = 0;
  for (auto counted = static_cast<double>(sales); const Nanos end : ends) {
    if (counted < kLeastShareCounted * static_cast<double>(sales)) break;
    best = std::max(best, counted / in_seconds(end));
    --counted;
  }
  return best;
}

Nanos longest_backlog(const HistoryView& history) {
  std::vector<Nanos> answers;
  for (const Record& record : history.records) answers.push_back(record.answered);
  std::ranges::sort(answers);
  Nanos longest{0};
  for (size_t nth = 0; nth < answers.size(); ++nth)
    longest = std::max(longest, answers[nth] - history.records[nth].arrived);
  return longest;
}

std::optional<Nanos> longest_stop(const HistoryView& history, Nanos fault, std::optional<Nanos> end) {
  std::vector<Nanos> moments = {fault};
  for (const Record& record : history.records) {
    if (record.outcome == Outcome::sold && record.answered > fault) moments.push_back(record.answered);
  }
  if (end > fault) moments.push_back(*end);
  if (moments.size() == 1) return std::nullopt;
  std::ranges::sort(moments);
  Nanos longest{0};
  for (size_t at = 1; at < moments.size(); ++at) longest = std::max(longest, moments[at] - moments[at - 1]);
  return longest;
}

}  // namespace stockbench
