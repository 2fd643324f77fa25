#include "session/rate_trials.h"

#include <algorithm>
#include <cmath>

namespace stockbench {
namespace {

// The count of 500 random arrivals has a standard deviation of 4.5%, which is well within the search's 10%.
constexpr double kArrivalsWanted = 500;
constexpr double kLeastSecondsAtFullRate = 2;
constexpr double kMostSecondsAtFullRate = 10;
constexpr double kLeastArrivals = 10;
// A backlog that takes longer to drain need not be waited for.
constexpr Nanos kTimeToDrain = 20s;

bool is_given(SettingId id, const Values& given, const SettingUse& use) {
  return given.contains(id) || use.defaults.contains(id);
}

double nanos_of(Nanos span) { return static_cast<double>(span.count()); }

double stock_for_all(double requests, const Settings& settings) {
  return std::min(std::ceil(requests) * static_cast<double>(settings.quantity), kMaxStock);
}

}  // namespace

bool searches_capacity(const Values& given, const SettingUse& use) { return resolve(given, use).rate == kAutoRate; }

Values at_rate(Values given, const SettingUse& use, double rate) {
  given[SettingId::rate] = rate;
  Settings settings = resolve(given, use);
  if (settings.duration == 0s && !is_given(SettingId::requests, given, use)) {
    const double seconds = std::clamp(kArrivalsWanted / rate, kLeastSecondsAtFullRate, kMostSecondsAtFullRate);
    settings.duration =
        settings.ramp + std::chrono::ceil<std::chrono::seconds>(from_seconds(std::max(seconds, kLeastArrivals / rate)));
    given[SettingId::duration] = nanos_of(settings.duration);
  }
  const bool is_timed = settings.duration > 0s;
  const auto count =
      is_timed ? settings.arrivals_within(in_seconds(settings.duration)) : static_cast<double>(settings.requests);
  constexpr double kDeviations = 6;
  if (is_timed && !is_given(SettingId::stock, given, use))
    given[SettingId::stock] = stock_for_all(count + kDeviations * (std::sqrt(count) + 1), settings);
  if (!is_given(SettingId::timeout, given, use)) {
    const double latest_arrival =
        settings.seconds_for_arrivals(is_timed ? count : count + kDeviations * std::sqrt(count));
    given[SettingId::timeout] =
        nanos_of(std::chrono::ceil<std::chrono::seconds>(from_seconds(latest_arrival) + kTimeToDrain));
  }
  return given;
}

Values as_closed_loop(Values given, const SettingUse& use, int64_t requests) {
  const Settings settings = resolve(given, use);
  const auto count = static_cast<double>(requests);
  for (const SettingId id : {SettingId::rate, SettingId::ramp, SettingId::duration}) given[id] = 0;
  given[SettingId::fault] = std::to_underlying(FaultId::none);
  given[SettingId::requests] = count;
  if (!is_given(SettingId::stock, given, use)) given[SettingId::stock] = stock_for_all(count, settings);
  if (is_given(SettingId::users, given, use))
    given[SettingId::users] = std::min(count, static_cast<double>(settings.users));
  return given;
}

}  // namespace stockbench
