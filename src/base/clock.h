#pragma once

#include <chrono>

namespace stockbench {

using Nanos = std::chrono::nanoseconds;
using Clock = std::chrono::steady_clock;  // CLOCK_MONOTONIC, so instances and their parent agree on it
using Time = Clock::time_point;
using namespace std::chrono_literals;

inline constexpr Time kNever = Time::max();

inline double in_seconds(Nanos span) { return std::chrono::duration<double>(span).count(); }
inline Nanos from_seconds(double seconds) { return std::chrono::round<Nanos>(std::chrono::duration<double>(seconds)); }
inline double in_nanos(Nanos span) { return static_cast<double>(span.count()); }
inline double in_millis(Nanos span) { return std::chrono::duration<double, std::milli>(span).count(); }

}  // namespace stockbench
