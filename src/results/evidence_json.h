#pragma once

#include "base/json.h"
#include "results/run.h"

namespace stockbench {

Json evidence_json(const Evidence& evidence);
// What is absent reads as empty. Throws InputError for a limit on an unknown column.
Evidence read_evidence(const Json& stored);

}  // namespace stockbench
