#pragma once

#include "shop/instance.h"

namespace stockbench {

// The life of one instance's process: open the connections, start the buyer threads, wait at the barrier, serve
// requests until there are none, then end once dismissed. It returns only on an error, left in the history.
// A replacement for a killed instance joins a race that is under way.
int host_instance(const Shop& shop, const StrategyInfo& strategy, const Requests& requests, const History& history,
                  size_t number, bool replacement);

}  // namespace stockbench
