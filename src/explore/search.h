#pragma once

#include "explore/explorer.h"
#include "results/writers.h"

namespace stockbench {

struct Witness {
  int64_t stock;
  ScheduleResult played;
};

struct Exploration {
  std::string strategy;
  std::vector<Settings> searches;  // they differ in their stock, and the last perhaps in its users
  Verdict verdict = Verdict::correct;
  int64_t schedules = 0;
  int64_t broken = 0;
  int64_t deadlocks = 0;  // schedules with a victim
  int64_t sales = 0;      // over all the schedules
  int64_t cancellations = 0;
  std::string cut_short;           // why; empty if the search was complete
  std::optional<Witness> witness;  // the shortest schedule with the worst verdict
  std::optional<Witness> deadlock_witness;
};

// The settings of each search. Whatever is not given is chosen to make the buyers collide: stock for one and then for
// all, a seed that has them want the same products, one user asking past a per-user limit. Throws InputError.
std::vector<Settings> plan_searches(const StrategyInfo& strategy, Values given);

// Plays and audits every schedule. Ctrl-C and the timeout cut it short.
Exploration explore(const StrategyInfo& strategy, const std::vector<Settings>& searches, Servers& servers,
                    const std::function<void(int64_t)>& on_schedule = {});

std::string exploration_text(const Exploration& exploration, const Json& environment);
Json exploration_json(const Exploration& exploration, const Json& environment);

}  // namespace stockbench
