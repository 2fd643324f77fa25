#pragma once

#include "step/step.h"
#include "store/mysql.h"
#include "store/redis.h"

namespace stockbench {

// What a script has used math.random for. A number from a wide range, such as a lock's token, is neither.
struct RandomDraws {
  bool for_sleep = false;
  bool for_choice = false;

  bool any() const { return for_sleep || for_choice; }
  void add(RandomDraws other) {
    for_sleep |= other.for_sleep;
    for_choice |= other.for_choice;
  }
};

// A scheduler that also stands between the buyers and the servers, so that it controls the servers' clocks.
class Interceptor : public Scheduler {
 public:
  // Within the step, in place of the connection's own `run`.
  virtual SqlResult run_sql(StepContext& context, MysqlConnection& connection, ResultDetail detail) = 0;
  virtual RedisReply run_redis(StepContext& context) = 0;

  virtual bool allows_retry() = 0;
  // To be mixed into the seed of a script's random numbers.
  virtual uint64_t random_salt() const = 0;
  virtual void note_draws(RandomDraws draws) = 0;
};

}  // namespace stockbench
