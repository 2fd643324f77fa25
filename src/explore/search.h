#pragma once

#include "explore/explorer.h"

namespace stockbench {

struct Witness {
  Settings settings;
  ScheduleResult schedule;
};

struct Exploration {
  std::string workload;
  std::vector<Settings> searches;
  int64_t schedules = 0;
  int64_t broken = 0;
  int64_t deadlocks = 0;                                 // schedules with a victim
  std::array<int64_t, kOutcomeNames.size()> outcomes{};  // over all the schedules
  std::string cut_short;                                 // why; empty if the search was complete
  std::optional<Witness> witness;                        // the shortest schedule with the worst verdict
  std::optional<Witness> deadlock_witness;

  int64_t told(Outcome outcome) const { return outcomes[static_cast<size_t>(outcome)]; }
  Verdict verdict() const;
};

// Called with the number of schedules so far.
using OnSchedule = std::function<void(int64_t)>;

// Runs and audits every schedule, for each of the settings. Ctrl-C and the timeout cut it short.
Exploration explore(const Workload& workload, const std::vector<Settings>& searches, Servers& servers,
                    const OnSchedule& on_schedule = {});

}  // namespace stockbench
