#include "session/cell_sizes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "results/sequential_test.h"

namespace stockbench {
namespace {

constexpr Nanos kShortestSlice = 30ms;
constexpr Nanos kShortestTimeout = 30s;
constexpr int64_t kFewestRequests = 8;
// A slice is this many times as long as its slow requests, so that its start and its end are a small part of it.
constexpr double kSlowRequestsInSlice = 4;
// However slow they are, this many slices fit the budget: enough for the first two looks.
constexpr int kFewestSlices = 48;
// The share of the budget that one whole run may take. A count of requests gets more, because it can sell out.
constexpr double kShareForDuration = 1.0 / 40;
constexpr double kShareForRequests = 1.0 / 6;

double requests_a_second(const Run& run) {
  return run.settings[SettingId::requests].value_or(1) / std::max(run.seconds(), 1e-6);
}

// Buyers spent three quarters of their time in requests that took no longer than this. A percentile of the requests
// would not do: a high one rises with every short stall of a noisy machine, and a low one misses a backoff.
//
// Example: 990 requests take 1 ms each. If 10 more sleep for 300 ms, that is 3 s of the 4 s, so it is 300 ms. If the 10
// are delayed by 20 ms, that is 0.2 s of 1.2 s, so it is 1 ms.
double slow_request_ms(const Run& run) {
  constexpr double kShareOfTime = 0.75;
  const std::vector<double>& curve = run.evidence.latency_curve_ms;
  if (curve.empty()) return 0;
  std::vector<double> time_up_to = {kLatencyShares[0] * curve[0]};
  for (size_t point = 1; point < curve.size(); ++point) {
    const double share = kLatencyShares[point] - kLatencyShares[point - 1];
    time_up_to.push_back(time_up_to.back() + share * std::midpoint(curve[point - 1], curve[point]));
  }
  const auto reached = std::ranges::lower_bound(time_up_to, kShareOfTime * time_up_to.back());
  return curve[static_cast<size_t>(reached - time_up_to.begin())];
}

}  // namespace

CellSizes::CellSizes(const Cell& cell, const Cell& base, Nanos budget)
    : cell_(cell),
      stock_may_change_(!cell.needs().runs_user_code() && !base.needs().runs_user_code()),
      budget_(budget) {}

// The stock shrinks with the run, so that a cell that sells out still does. But it stays enough for half of the
// requests, because a few sales would time only the start of the run.
double CellSizes::stock_for(double share, double requests) const {
  const Settings& settings = cell_.settings;
  const auto stock = static_cast<double>(settings.stock);
  if (!stock_may_change_) return stock;
  const double asked_of_product =
      requests * static_cast<double>(settings.items) / static_cast<double>(settings.products);
  const double half = std::ceil(asked_of_product / 2) * static_cast<double>(settings.quantity);
  return std::min(stock, std::max(std::ceil(share * stock), half));
}

Values CellSizes::shortened(double share, double requests, Nanos planned) const {
  const Settings& settings = cell_.settings;
  // A shortened run that hangs must not take the cell's whole timeout.
  const Nanos timeout = std::chrono::ceil<std::chrono::seconds>(planned + std::max(budget_, kShortestTimeout));
  Values size = {{SettingId::stock, stock_for(share, requests)},
                 {SettingId::timeout, in_nanos(std::min(timeout, settings.timeout))}};
  if (settings.ramp > 0s) size[SettingId::ramp] = std::floor(share * in_nanos(settings.ramp));
  if (settings.users > 0) size[SettingId::users] = std::ceil(share * static_cast<double>(settings.users));
  return size;
}

Values CellSizes::with_duration(Nanos duration, double requests_a_second) const {
  const Settings& settings = cell_.settings;
  if (settings.rate > 0) duration = std::max(duration, from_seconds(kFewestRequests / settings.rate));
  duration = std::chrono::ceil<std::chrono::milliseconds>(duration);
  if (duration >= settings.duration) return {};
  const double seconds = in_seconds(duration);
  Values size = shortened(seconds / in_seconds(settings.duration), seconds * requests_a_second, duration);
  size[SettingId::duration] = in_nanos(duration);
  return size;
}

Values CellSizes::with_requests(int64_t requests) const {
  const Settings& settings = cell_.settings;
  requests = std::max({requests, kFewestRequests, settings.rate > 0 ? 0 : settings.threads});
  if (requests >= settings.requests) return {};
  const auto count = static_cast<double>(requests);
  const Nanos arrivals = from_seconds(settings.rate > 0 ? 2 * count / settings.rate : 0);
  Values size = shortened(count / static_cast<double>(settings.requests), count, arrivals);
  size[SettingId::requests] = count;
  return size;
}

Values CellSizes::lasting(Nanos length, const Run& sample) const {
  // A fault strikes once in a run, so it would weigh more in a short one.
  if (cell_.settings.fault != FaultId::none) return {};
  const double pace = requests_a_second(sample);
  if (is_timed()) return with_duration(length, pace);
  return with_requests(std::llround(std::min(pace * in_seconds(length), double{kMaxRequests})));
}

Values CellSizes::pilot() const {
  constexpr double kHighPace = 100'000;
  Values size = is_timed() ? with_duration(kShortestSlice, kHighPace) : with_requests(0);
  if (!size.empty() && cell_.settings.fault != FaultId::none)
    size[SettingId::fault] = std::to_underlying(FaultId::none);
  return size;
}

bool CellSizes::may_sell_out(const Run& pilot) const {
  constexpr double kErrorOfPilot = 3;
  const Settings& settings = cell_.settings;
  const double requests = is_timed() ? kErrorOfPilot * requests_a_second(pilot) * in_seconds(settings.duration)
                                     : static_cast<double>(settings.requests);
  return requests * static_cast<double>(settings.quantity) > static_cast<double>(settings.stock);
}

Values CellSizes::whole(const Run& pilot) const {
  const auto needs_its_length = [](const ColumnLimit& limit) {
    return limit.least && info_of(limit.column).unit == ColumnInfo::Unit::count;
  };
  // A race for the last unit must not be cut off.
  const bool would_miss_the_end = !stock_may_change_ && may_sell_out(pilot);
  if (would_miss_the_end || std::ranges::any_of(cell_.limits, needs_its_length)) return {};
  return lasting(from_seconds(in_seconds(budget_) * (is_timed() ? kShareForDuration : kShareForRequests)), pilot);
}

Values CellSizes::slice(const std::array<Run, 2>& whole_runs, const Values& whole, Nanos set_up) const {
  const double slow_ms = std::max(slow_request_ms(whole_runs[0]), slow_request_ms(whole_runs[1]));
  const Nanos wanted = std::max(from_seconds(kSlowRequestsInSlice * slow_ms / 1000), set_up);
  const Nanos shortest = std::max(kShortestSlice, budget_ / (2 * kMostPairs));
  const Nanos length = std::max(std::min(wanted, budget_ / kFewestSlices), shortest);

  const Run& slower = std::ranges::min(whole_runs[0], whole_runs[1], {}, requests_a_second);
  if (2 * in_seconds(length) > slower.seconds()) return whole;
  return lasting(length, slower);
}

std::string CellSizes::describe(const Values& size) const {
  const Settings settings = cell_.with(size).settings;
  return is_timed() ? duration_text(settings.duration) : counted(settings.requests, "request");
}

}  // namespace stockbench
