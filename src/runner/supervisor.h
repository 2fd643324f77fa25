#pragma once

#include "base/child.h"
#include "runner/race.h"
#include "servers/servers.h"

namespace stockbench {

// The parent's side of a run: it starts the instances, releases the barrier, strikes with the fault, and watches
// the clock and the servers. Destroying it ends the instances and their sessions.
class Supervisor {
 public:
  Supervisor(const Shop& shop, const StrategyInfo& strategy, const Requests& requests, const History& history,
             Servers& servers);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  // Fills in the race's length, CPU and fault time. False if the timeout cut it short.
  bool run(Race& race, const OnProgress& on_progress);
  // Returns once no connection of the run is left.
  void end_instances();

 private:
  void start_instance(size_t number, bool replacement);
  void watch_briefly();
  // Returns the moment at which the fault took effect.
  Nanos strike();
  void end_fault();
  bool all_done() const;
  double share_done() const;
  Nanos cpu_time();

  const Shop& shop_;
  const Settings& settings_;
  const StrategyInfo& strategy_;
  const Requests& requests_;
  const History& history_;
  Control& control_;
  Servers& servers_;
  std::vector<std::unique_ptr<Child>> instances_;
  Time next_health_check_;
  Time resume_at_ = kNever;
  Nanos cpu_of_the_killed_{0};
};

}  // namespace stockbench
