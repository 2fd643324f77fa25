#pragma once

#include "measure/cell.h"

// The cells that stand for one with `rate = auto`.

namespace stockbench {

// Throws InputError if these settings would give a capacity that means nothing.
void check_capacity_search(const Settings& settings);
// `given` at this rate. Unless they are given, it chooses a duration, a stock that does not sell out, and a timeout.
Values at_rate(Values given, const SettingUse& use, double rate);
// A closed loop of that many requests, which shows how fast the cell can be at best.
Values as_closed_loop(Values given, const SettingUse& use, int64_t requests);

}  // namespace stockbench
