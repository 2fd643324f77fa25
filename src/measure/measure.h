#pragma once

#include "measure/cell.h"
#include "runner/race.h"

namespace stockbench {

// Audits a finished race, and works out its columns and its evidence.
Run measure_run(const Cell& cell, int64_t repeat, const Race& race);

}  // namespace stockbench
