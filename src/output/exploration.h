#pragma once

#include "base/json.h"
#include "explore/search.h"
#include "output/writers.h"

namespace stockbench {

std::string exploration_text(const Exploration& exploration, const Environment& environment);
Json exploration_json(const Exploration& exploration, const Environment& environment);

}  // namespace stockbench
