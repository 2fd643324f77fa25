#pragma once

#include "measure/cell.h"
#include "results/result.h"
#include "servers/servers.h"

namespace stockbench {

// Runs a cell with `rate = auto` at several rates, to find the highest that it sustains. results/capacity.h defines
// that.
struct CapacitySearch {
  const Cell& cell;
  int64_t number;  // tells its runs from those of other searches
  int64_t repeats;
  // Makes one run. Throws Error.
  std::function<Run(const Cell&, int64_t repeat)> measure;
  // Adds a run to the result.
  std::function<void(const Cell&, Run)> keep;

  void run() const;
};

}  // namespace stockbench
