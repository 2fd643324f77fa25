#pragma once

#include "measure/run_facts.h"

namespace stockbench {

// All of it but the limits, which belong to the cell.
Evidence gather_evidence(const RunFacts& run);

}  // namespace stockbench
