#pragma once

#include "output/grid.h"
#include "output/report/canvas.h"
#include "results/comparison.h"
#include "results/summary.h"

namespace stockbench {

// More than this in one chart cannot be told apart.
inline constexpr size_t kCellsInAChart = 16;

// What the charts of one result are drawn from.
struct Subject {
  CellList cells;  // no more than a chart can show
  std::string conditions;
};

std::vector<std::string> row_labels(const CellList& cells);
// Why its speed does not count, such as "violated"; empty if it does.
std::string disqualification(const CellSummary& cell);

Chart sales_chart(const Subject& subject);
Chart outcomes_chart(const Subject& subject);
Chart time_spent_chart(const Subject& subject);
// The same two for one cell.
Grid outcomes_grid(const CellSummary& cell);
Grid time_spent_grid(const CellSummary& cell);
// Nothing if the cell's worst run has no timeline.
std::optional<Chart> timeline_chart(const CellSummary& cell, size_t number);

// The change of each cell's throughput, with its interval. Nothing unless several cells have one.
std::optional<Chart> changes_chart(const Comparison& comparison, const std::string& conditions);
// For each cell, the change in each pair of slices. They share their scale.
std::vector<Chart> pairs_charts(const Against& against, const Comparison& comparison);

Chart latency_chart(const Subject& subject);
// Sales, and latency.
std::vector<Chart> over_time_charts(const Subject& subject);
// Sales a second, and p99 latency, against each swept setting.
std::vector<Chart> sweep_charts(const Summary& summary, const std::string& conditions);

}  // namespace stockbench
