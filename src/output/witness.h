#pragma once

#include "base/json.h"
#include "explore/search.h"
#include "results/writers.h"

namespace stockbench {

std::string exploration_text(const Exploration& exploration, const Json& environment);
Json exploration_json(const Exploration& exploration, const Json& environment);

}  // namespace stockbench
