#pragma once

#include "workloads/script/redis_guard.h"
#include "workloads/script/sql_guard.h"

namespace stockbench {

// What keeps a script away from the user's data.
struct Guards {
  const SqlGuard& sql;
  RedisGuard& redis;
};

}  // namespace stockbench
