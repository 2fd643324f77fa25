#pragma once

#include "base/files.h"
#include "base/json.h"
#include "output/summary_grids.h"
#include "output/summary_text.h"

namespace stockbench {

// A row for each metric of each cell.
Grid comparison_grid(const Comparison& comparison);
std::string comparison_text(const Comparison& comparison, Markup markup);

// A first line for a pull request. Empty unless the markup is Markdown.
std::string headline_text(ExitStatus status, Markup markup);

// Writes result.json and runs.csv, each atomically. Throws EnvironmentError.
void save_result(const Result& result, const fs::path& folder);

std::string runs_csv(const Result& result);
// Either may be null.
std::string junit_xml(const Summary* summary, const Comparison* comparison);
// Google Benchmark's format, which github-action-benchmark and Bencher also read.
std::string benchmark_json(const Summary& summary);
Json comparison_json(const Comparison& comparison);

}  // namespace stockbench
