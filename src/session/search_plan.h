#pragma once

#include "explore/search.h"

namespace stockbench {

// The settings of each search. Whatever is not given is chosen to make the buyers collide: stock for one and then for
// all, a seed that has them want the same products, one user asking past a per-user limit. Throws InputError.
std::vector<Settings> plan_searches(const Workload& workload, Values given);

// Explores them. A search in which nothing broke is inconclusive if the thing to be tested never happened.
Exploration run_searches(const Workload& workload, const std::vector<Settings>& searches, Servers& servers,
                         const OnSchedule& on_schedule = {});

}  // namespace stockbench
