#include "model/settings.h"

#include <cmath>

namespace stockbench {

// The ramp is a triangle, so it holds half as many arrivals as the same time at the full rate.
double Settings::arrivals_within(double seconds) const {
  const double ramp_seconds = in_seconds(ramp);
  if (seconds >= ramp_seconds) return rate * (seconds - ramp_seconds / 2);
  return rate * seconds * seconds / (2 * ramp_seconds);
}

double Settings::seconds_for_arrivals(double count) const {
  const double ramp_seconds = in_seconds(ramp);
  const double at_full_rate = count / rate;
  if (at_full_rate >= ramp_seconds / 2) return at_full_rate + ramp_seconds / 2;
  return std::sqrt(2 * ramp_seconds * at_full_rate);
}

}  // namespace stockbench
