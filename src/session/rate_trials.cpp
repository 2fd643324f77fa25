#include "session/rate_trials.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "results/capacity.h"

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

double stock_for_all(double requests, const Settings& settings) {
  return std::min(std::ceil(requests) * static_cast<double>(settings.quantity), kMaxStock);
}

}  // namespace

void check_capacity_search(const Settings& settings) {
  if (settings.duration > 0s && settings.duration < settings.ramp + kLeastTimeAtFullRate)
    throw InputError("rate=auto needs at least 1s at the full rate; raise duration, which includes the ramp");
  if (settings.fault != FaultId::none)
    throw InputError("a fault stops the sales at any rate, so give rate a number and not auto");
}

Values at_rate(Values given, const SettingUse& use, double rate) {
  given[SettingId::rate] = rate;
  Settings settings = resolve(given, use);
  if (settings.duration == 0s) {
    const double wanted = std::clamp(kArrivalsWanted / rate, kLeastSecondsAtFullRate, kMostSecondsAtFullRate);
    settings.duration = settings.ramp + from_seconds(std::ceil(std::max(wanted, kLeastArrivals / rate)));
    given[SettingId::duration] = in_nanos(settings.duration);
  }
  constexpr double kDeviations = 6;
  const double expected = settings.arrivals_within(in_seconds(settings.duration));
  const double most = expected + kDeviations * (std::sqrt(expected) + 1);
  given[SettingId::stock] =
      is_given(SettingId::stock, given, use) ? static_cast<double>(settings.stock) : stock_for_all(most, settings);
  if (!is_given(SettingId::timeout, given, use)) given[SettingId::timeout] = in_nanos(settings.duration + kTimeToDrain);
  return given;
}

Values as_closed_loop(Values given, const SettingUse& use, int64_t requests) {
  const Settings settings = resolve(given, use);
  const auto count = static_cast<double>(requests);
  for (const SettingId id : {SettingId::rate, SettingId::ramp, SettingId::duration}) given[id] = 0;
  given[SettingId::requests] = count;
  if (!is_given(SettingId::stock, given, use)) given[SettingId::stock] = stock_for_all(count, settings);
  if (is_given(SettingId::users, given, use))
    given[SettingId::users] = std::min(count, static_cast<double>(settings.users));
  return given;
}

}  // namespace stockbench
