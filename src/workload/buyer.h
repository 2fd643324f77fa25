#pragma once

#include "base/random.h"
#include "workload/redis_session.h"
#include "workload/sql_session.h"

namespace stockbench {

// The pauses before a retry and between the polls of a lock.
class Backoff {
 public:
  Backoff(const Settings& settings, size_t thread)
      : settings_(settings), random_(static_cast<uint64_t>(settings.seed), ~thread) {}

  Nanos next() {
    const double factor = 1 + settings_.jitter * (2 * random_.fraction() - 1);
    return std::chrono::duration_cast<Nanos>(settings_.backoff * factor);
  }

 private:
  const Settings& settings_;
  Random random_;
};

// A proxy delays the service's own round trips instead.
inline Delays delays_of_buyers(const RunContext& run) {
  return run.needs.proxies.any() ? Delays() : Delays::of(run.settings);
}

// The parts that one buyer thread works with. A client reaches the servers, and waits, only through these.
class Buyer {
 public:
  Buyer(Instance& instance, size_t thread)
      : instance_(instance),
        steps_(instance.history(), thread, delays_of_buyers(instance.run()), instance.interceptor()),
        attempt_(instance, steps_),
        sql_(instance, steps_, attempt_),
        redis_(instance, steps_, attempt_),
        backoff_(instance.settings(), thread) {}
  Buyer(const Buyer&) = delete;
  Buyer& operator=(const Buyer&) = delete;

  Instance& instance() const { return instance_; }
  StepContext& steps() { return steps_; }
  Attempt& attempt() { return attempt_; }
  SqlSession& sql() { return sql_; }
  RedisSession& redis() { return redis_; }
  Backoff& backoff() { return backoff_; }

  const RunContext& run() const { return instance_.run(); }
  const Settings& settings() const { return instance_.settings(); }
  History& history() const { return instance_.history(); }
  const Request& request() const { return attempt_.request(); }
  Record& record() const { return attempt_.record(); }

 private:
  Instance& instance_;
  StepContext steps_;
  Attempt attempt_;
  SqlSession sql_;
  RedisSession redis_;
  Backoff backoff_;
};

}  // namespace stockbench
