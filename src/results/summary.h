#pragma once

#include "base/errors.h"
#include "results/cell_summary.h"

namespace stockbench {

// What a result comes to. It points into the Result.
struct Summary {
  explicit Summary(const Result& result);

  const Environment& environment;
  std::vector<CellSummary> cells;
  std::vector<std::string> winners;     // a sentence for each load, or one for all
  std::vector<std::string> capacities;  // a sentence for each sweep or search of the rate
  std::vector<std::string> cautions;    // what limits those

  const std::string& scenario() const { return cells.front().first().scenario; }
  // Of a search for capacity, one cell stands for all.
  CellList shown() const;
  // Nothing unless all cells have the same value.
  std::optional<double> common_setting(SettingId id) const;
  ExitStatus status() const;
};

// The steps of the constructor after the cells are made, in their order.
void find_capacities(Summary& summary);
void rank_cells(Summary& summary);
void add_cautions(Summary& summary);

}  // namespace stockbench
