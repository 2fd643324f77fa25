#include "results/summary.h"

#include <algorithm>

#include "results/comparison.h"

namespace stockbench {

Summary::Summary(const Result& result) : environment(result.environment) {
  std::vector<CellRuns> all = cells_of(result.runs);
  cells.reserve(all.size());
  for (CellRuns& runs : all) cells.push_back(CellSummary::of(std::move(runs)));
  find_capacities(*this);
  rank_cells(*this);
  add_cautions(*this);
}

CellList Summary::shown() const {
  CellList list;
  for (const CellSummary& cell : cells) {
    if (cell.is_shown) list.push_back(&cell);
  }
  return list;
}

std::optional<double> Summary::common_setting(SettingId id) const {
  const std::optional<double> value = cells.front().setting(id);
  const bool all_agree = std::ranges::all_of(cells, [&](const CellSummary& cell) { return cell.setting(id) == value; });
  return all_agree ? value : std::nullopt;
}

ExitStatus Summary::status() const {
  ExitStatus status = ExitStatus::ok;
  for (const CellSummary& cell : cells) status = worse_of(status, cell.status());
  return status;
}

}  // namespace stockbench
