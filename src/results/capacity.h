#pragma once

#include "base/clock.h"
#include "results/cell_summary.h"

// A rate is sustained if the verdict is correct, at most 1% of the requests fail, no backlog builds up, and every `max`
// limit is kept. The capacity is the highest rate tried up to which every rate is sustained, each for long enough. A
// sweep of `rate`, the search of `rate = auto` and the output all use this one definition.
//
// A `min` limit is left out, because a low rate can break it. It is checked at the capacity.

namespace stockbench {

// In less time at the full rate, a backlog stays too short to count, however high the rate is.
inline constexpr Nanos kLeastTimeAtFullRate = 1s;
// A search ends when a sustained rate and one that is too high are within this ratio.
inline constexpr double kCapacityResolution = 1.1;
// stockbench may have set the pace if it needs this share of the machine's CPU time.
inline constexpr double kBusyClientShare = 0.5;

// As in "a backlog of 420 ms built up". Nothing if the cell's rate is sustained.
std::optional<std::string> why_not_sustained(const CellSummary& cell);
// In a way that too high a rate does not explain. Such a strategy has no capacity.
bool is_broken(const CellSummary& cell);
// An overload can make a run inconclusive, by a timeout or by error answers. That does show that the rate is too high.
bool tells_nothing_of_its_rate(const CellSummary& cell);

}  // namespace stockbench
