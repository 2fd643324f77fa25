#pragma once

#include <optional>

#include "shop/shop.h"
#include "shop/strategy.h"
#include "store/mysql.h"
#include "store/pool.h"
#include "store/redis.h"

namespace stockbench {

using MysqlPool = Pool<MysqlConnection>;

// How many connections an instance opens: never more than its buyers could use at once.
struct PoolSizes {
  int64_t mysql = 0;
  int64_t locks = 0;
  int64_t redis = 0;

  static PoolSizes of(const Settings& settings, const StrategyInfo& strategy, size_t instance);
};

// Buyer thread t belongs to instance t modulo the number of instances.
int64_t threads_of(const Settings& settings, size_t instance);

// One copy of the application: its connections and its strategy object. It opens them all at once.
class Instance {
 public:
  Instance(const Shop& shop, const StrategyInfo& strategy, const History& history, size_t number,
           Scheduler* scheduler = nullptr);

  const Shop& shop() const { return shop_; }
  const History& history() const { return *history_; }
  // For the search, whose schedules share the connections but must not inherit a strategy's state.
  void start_afresh(const History& history);
  size_t number() const { return number_; }
  Scheduler* scheduler() const { return scheduler_; }

  MysqlPool& pool() { return pool_; }
  MysqlPool& lock_pool() { return sizes_.locks > 0 ? lock_pool_ : pool_; }
  Pool<RedisConnection>& redis_pool() { return redis_pool_; }
  Strategy& strategy() { return *strategy_; }

 private:
  std::unique_ptr<MysqlConnection> open_mysql() const;

  const Shop& shop_;
  const StrategyInfo& strategy_info_;
  const History* history_;
  size_t number_;
  Scheduler* scheduler_;
  PoolSizes sizes_;
  MysqlPool pool_;
  MysqlPool lock_pool_;
  Pool<RedisConnection> redis_pool_;
  std::unique_ptr<Strategy> strategy_;
};

}  // namespace stockbench
