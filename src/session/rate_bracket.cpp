#include "session/rate_bracket.h"

#include <algorithm>
#include <cmath>

#include "model/settings.h"
#include "results/capacity.h"

namespace stockbench {
namespace {

constexpr double kFirstStep = 1.2;
// A rate that is far too high takes long to drain.
constexpr double kLargestStep = 2;
// Below this share of the estimate nobody queues, so a lower rate would keep no further limit.
constexpr double kLowestShareOfEstimate = 0.05;
constexpr double kLowestRate = 0.1;

double with_three_digits(double rate) {
  const double digits = std::floor(std::log10(rate)) - 2;
  const double unit = std::pow(10, std::abs(digits));
  return digits < 0 ? std::round(rate * unit) / unit : std::round(rate / unit) * unit;
}

}  // namespace

RateBracket::RateBracket(double estimate, int64_t repeats)
    : estimate_(with_three_digits(std::clamp(estimate, kLowestRate, kMaxRate))), repeats_(repeats) {}

void RateBracket::note(double rate, bool run_is_sustained, bool rate_is_sustained) {
  Trials& trials = tried_[rate];
  ++trials.runs;
  trials.good_runs += run_is_sustained ? 1 : 0;
  trials.is_sustained = rate_is_sustained;
}

void RateBracket::exclude(double rate) { (rate > estimate_ ? may_go_up_ : may_go_down_) = false; }

// If the runs are split evenly, one more decides.
bool RateBracket::needs_repeat(const Trials& trials) const {
  return trials.runs < repeats_ || 2 * trials.good_runs == trials.runs;
}

double RateBracket::step() const {
  return std::min(std::pow(kFirstStep, static_cast<double>(tried_.size())), kLargestStep);
}

std::optional<double> RateBracket::next() const {
  if (tried_.empty()) return estimate_;
  const auto bad = std::ranges::find_if(tried_, [](const auto& entry) { return !entry.second.is_sustained; });
  const auto good = bad == tried_.begin() ? tried_.end() : std::prev(bad);
  if (bad == tried_.end()) {
    if (may_go_up_ && good->first < kMaxRate) return with_three_digits(std::min(good->first * step(), kMaxRate));
  } else if (good == tried_.end()) {
    const double lower = bad->first / step();
    if (may_go_down_ && lower >= std::max(kLowestShareOfEstimate * estimate_, kLowestRate))
      return with_three_digits(lower);
  } else if (bad->first > kCapacityResolution * good->first) {
    return with_three_digits(std::sqrt(good->first * bad->first));
  }
  for (const auto& end : {good, bad}) {
    if (end != tried_.end() && needs_repeat(end->second)) return end->first;
  }
  return std::nullopt;
}

}  // namespace stockbench
