#pragma once

#include "step/step.h"
#include "store/mysql.h"
#include "store/redis.h"

namespace stockbench {

// A scheduler that also stands between the buyers and the servers, so that it controls the servers' clocks.
class Interceptor : public Scheduler {
 public:
  // Within the step, in place of the connection's own `run`.
  virtual SqlResult run_sql(StepContext& context, MysqlConnection& connection, ResultDetail detail) = 0;
  virtual RedisReply run_redis(StepContext& context) = 0;

  virtual bool allows_retry() = 0;
};

}  // namespace stockbench
