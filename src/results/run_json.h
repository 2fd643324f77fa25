#pragma once

#include <functional>

#include "base/json.h"
#include "results/summary.h"

namespace stockbench {

inline constexpr std::string_view kEvidenceKey = "evidence";

// All of a run but its evidence: the columns of runs.csv.
Json run_columns_json(const Run& run);
// An element of result.json's `runs`.
Json run_json(const Run& run);
// An element of result.json's `summary`.
Json cell_json(const CellSummary& cell);

// What this program knows of the workload that a stored run names.
using TraitsOfWorkload = std::function<WorkloadTraits(std::string_view name)>;

// A setting that an older result lacks is given its default. Throws InputError, which does not name the run.
Run read_run(const Json& stored, const TraitsOfWorkload& traits_of_workload);

}  // namespace stockbench
