#pragma once

#include "base/json.h"
#include "results/environment.h"

namespace stockbench {

Json environment_json(const Environment& environment);
// A member that is absent keeps its default.
Environment read_environment(const Json& stored);

// Its stored names and values as text, in the stored order. It leaves out the command, the probes and what is empty.
std::vector<std::pair<std::string, std::string>> describe(const Environment& environment);

}  // namespace stockbench
