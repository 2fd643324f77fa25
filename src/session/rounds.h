#pragma once

#include "session/saver.h"
#include "session/session.h"

namespace stockbench {

// What each run of a result was a run of.
struct CellsOfRuns {
  std::vector<Cell> cells;  // those of the plan, and then one for each rate that a search for capacity tried
  std::vector<size_t> cell_of_run = {};
};

// Runs the cells in interleaved rounds. Then it searches for the capacity of those with `rate = auto`.
CellsOfRuns run_rounds(const Plan& plan, const SessionOptions& options, Servers& servers, Saver& saver, Result& result);

}  // namespace stockbench
