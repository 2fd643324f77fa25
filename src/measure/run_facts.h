#pragma once

#include "audit/audit.h"
#include "measure/timings.h"
#include "runner/race.h"

namespace stockbench {

// What a run's columns and evidence are worked out from.
struct RunFacts {
  const Settings& settings;
  const Race& race;
  Audit audit;
  Timings timings;

  const Counters& totals() const { return race.view.totals; }

  // What happens inside a service cannot be seen.
  template <class Number>
  std::optional<Number> if_in_process(Number value) const {
    return race.run.needs.external ? std::nullopt : std::optional(value);
  }
  // Unless it passes a proxy.
  template <class Number>
  std::optional<Number> if_seen(Server server, Number value) const {
    const bool passed_proxy = (server == Server::mysql ? totals().sql_statements : totals().redis_commands) > 0;
    return passed_proxy ? std::optional(value) : if_in_process(value);
  }
  template <class Number>
  std::optional<Number> if_external(Number value) const {
    return race.run.needs.external ? std::optional(value) : std::nullopt;
  }

  // Of the timed requests, those that failed or whose outcome is unknown.
  double failed_share() const;
  // Only with resends.
  std::optional<int64_t> replayed() const;
  std::optional<int64_t> deadlocks(DeadlockCause cause) const;
  // For each timed request.
  double mean_millis_in(Phase phase) const;
  std::optional<Nanos> mean_sleep_for(Delay delay) const;
  // Only in an open loop.
  std::optional<Nanos> backlog() const;
  // Only after a fault.
  std::optional<Nanos> sales_stopped() const;
};

}  // namespace stockbench
