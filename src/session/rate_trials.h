#pragma once

#include "measure/cell.h"

// The cells that stand for one with `rate = auto`.

namespace stockbench {

bool searches_capacity(const Values& given, const SettingUse& use);
// `given` at this rate. Unless they are given, it chooses a duration, a stock that does not sell out, and a timeout.
Values at_rate(Values given, const SettingUse& use, double rate);
// A closed loop of that many requests, which shows how fast the cell can be at best.
Values as_closed_loop(Values given, const SettingUse& use, int64_t requests);

}  // namespace stockbench
