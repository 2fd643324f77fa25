#pragma once

#include <array>
#include <cstdint>
#include <numeric>

#include "base/clock.h"

namespace stockbench {

// Where a request's time goes.
enum class Phase : uint8_t { thread, pool, lock, sql, commit, redis, service, work, backoff };
inline constexpr size_t kPhaseCount = static_cast<size_t>(Phase::backoff) + 1;

enum class DeadlockCause : uint8_t { foreign_key, shared_upgrade, lock_order, other };
inline constexpr size_t kDeadlockCauseCount = static_cast<size_t>(DeadlockCause::other) + 1;

// The waits that stand in for a network and for replication.
enum class Delay : uint8_t { round_trip, redis_round_trip, commit };
inline constexpr size_t kDelayCount = static_cast<size_t>(Delay::commit) + 1;

struct Slept {
  int64_t times = 0;
  Nanos total{};

  void add(Nanos time) {
    ++times;
    total += time;
  }
};

// One per buyer thread, so that the race shares no counter.
struct alignas(64) Counters {
  std::array<Nanos, kPhaseCount> time{};
  std::array<int64_t, kDeadlockCauseCount> deadlocks{};
  int64_t retries = 0;
  int64_t sql_statements = 0;
  int64_t redis_commands = 0;
  std::array<Slept, kDelayCount> slept{};
  int64_t commits_delayed_after_unlock = 0;

  Nanos& time_in(Phase phase) { return time[static_cast<size_t>(phase)]; }
  Nanos time_in(Phase phase) const { return time[static_cast<size_t>(phase)]; }
  int64_t& deadlocks_on(DeadlockCause cause) { return deadlocks[static_cast<size_t>(cause)]; }
  int64_t deadlocks_on(DeadlockCause cause) const { return deadlocks[static_cast<size_t>(cause)]; }
  Slept& slept_for(Delay delay) { return slept[static_cast<size_t>(delay)]; }
  const Slept& slept_for(Delay delay) const { return slept[static_cast<size_t>(delay)]; }
  int64_t all_deadlocks() const { return std::accumulate(deadlocks.begin(), deadlocks.end(), int64_t{0}); }

  void add(const Counters& other) {
    for (size_t phase = 0; phase < time.size(); ++phase) time[phase] += other.time[phase];
    for (size_t cause = 0; cause < deadlocks.size(); ++cause) deadlocks[cause] += other.deadlocks[cause];
    retries += other.retries;
    sql_statements += other.sql_statements;
    redis_commands += other.redis_commands;
    for (size_t delay = 0; delay < slept.size(); ++delay) {
      slept[delay].times += other.slept[delay].times;
      slept[delay].total += other.slept[delay].total;
    }
    commits_delayed_after_unlock += other.commits_delayed_after_unlock;
  }
};

}  // namespace stockbench
