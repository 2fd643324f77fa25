#pragma once

#include "measure/cell.h"
#include "results/environment.h"
#include "runner/race.h"

namespace stockbench {

struct CellRunOptions {
  int64_t repeat = 1;
  bool shows_steps = false;  // for --show-sql: print the steps of the first requests to standard error
  OnProgress on_progress = {};
};

// One race of the cell, audited and measured. It notes the buyers' scheduling policy in `environment`. Throws Error.
Run run_cell(const Cell& cell, Servers& servers, Environment& environment, const CellRunOptions& options);

}  // namespace stockbench
