#pragma once

#include "output/grid.h"
#include "results/cell_summary.h"

namespace stockbench {

Grid::Tone tone_of(Verdict verdict);
// A row for each cell. The verdict, the limits and the harm stand left of the speed. A speed that cannot win is in
// brackets.
Grid verdict_grid(const CellList& cells);
// Whether the cells of a sweep are too many to read, so that sweep_grid stands for them.
bool is_large_sweep(const CellList& cells);
// A row for each case.
Grid sweep_grid(const CellList& cells);
// The latency of each step of a service's flow, in the run whose findings are shown.
Grid step_grid(const CellSummary& cell);

}  // namespace stockbench
