#pragma once

#include "explore/conductor.h"
#include "results/writers.h"

namespace stockbench {

struct Witness {
  int64_t stock;
  Played played;
};

struct Exploration {
  std::string strategy;
  std::vector<Settings> searches;  // they differ only in their stock
  Verdict verdict = Verdict::correct;
  int64_t schedules = 0;
  int64_t broken = 0;
  int64_t deadlocks = 0;           // schedules with a victim
  std::string cut_short;           // why; empty if the search was complete
  std::optional<Witness> witness;  // the shortest schedule with the worst verdict
  std::optional<Witness> deadlock_witness;
};

// The settings of each search: two buyers with a request each unless told otherwise, and with no stock given, first
// stock for one and then stock for all. Throws InputError.
std::vector<Settings> plan_searches(const StrategyInfo& strategy, Values given);

// Plays and audits every schedule. Ctrl-C and the timeout cut it short.
Exploration explore(const StrategyInfo& strategy, const std::vector<Settings>& searches, Servers& servers,
                    const std::function<void(int64_t)>& on_schedule = {});

std::string exploration_text(const Exploration& exploration, const Json& environment);
Json exploration_json(const Exploration& exploration, const Json& environment);

}  // namespace stockbench
