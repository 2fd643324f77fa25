#pragma once

#include <vector>

#include "output/exploration.h"
#include "output/report/chart.h"
#include "results/result.h"

namespace stockbench {

inline constexpr size_t kMaxResultsInAReport = 8;

// Writes report.html, and each of its charts as SVG and PNG. The last result comes first; two are also shown as
// before and after.
void write_report(const std::vector<Result>& results, const fs::path& folder, double threshold_percent);

// Writes report.html. It has no chart, so it needs no gnuplot.
void write_exploration_report(const std::vector<ExploredCase>& cases, const Environment& environment,
                              const fs::path& folder);

}  // namespace stockbench
