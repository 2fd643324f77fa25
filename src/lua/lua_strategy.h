#pragma once

#include "base/files.h"
#include "shop/strategy.h"

namespace stockbench {

// A strategy named after the script's file. Throws InputError, with file and line.
StrategyRef load_lua_strategy(const fs::path& path);

}  // namespace stockbench
