#pragma once

#include "results/columns.h"
#include "session/plan.h"

namespace stockbench {

// Audits a race and gives its row of result.json and runs.csv.
Json make_record(const Cell& cell, int64_t repeat, const Race& race);

// Throws InputError if a limit names no measured column.
void check_limits(const Plan& plan);

// The part of a row that is nested: findings, a timeline, and what the charts need. Its size is bounded.
Json make_evidence(const RunFacts& run, const std::vector<Limit>& limits);

}  // namespace stockbench
