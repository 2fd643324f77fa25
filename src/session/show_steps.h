#pragma once

#include "measure/cell.h"
#include "runner/race.h"

namespace stockbench {

// For --show-sql: prints the steps of the first requests to stderr.
void show_steps(const Cell& cell, const Race& race);

}  // namespace stockbench
