#pragma once

#include "measure/cell.h"
#include "servers/servers.h"

namespace stockbench {

// A cell, and its finished runs.
struct MeasuredCell {
  const Cell* cell;
  std::vector<Run*> runs = {};
};

// Whether a search can add to what the load has shown: the buyers were concurrent, and either nothing was violated, or
// nothing tells why.
bool is_worth_searching(const MeasuredCell& measured);

// Searches each cell for a short time, and enters the outcome in its runs. Whatever
// keeps a search from running makes it incomplete. Throws Interrupted.
void search_cells(const std::vector<MeasuredCell>& cells, const std::function<Servers&()>& connect);

}  // namespace stockbench
