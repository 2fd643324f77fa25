#include "shop/instance.h"

#include "base/text.h"

namespace stockbench {
namespace {

constexpr int64_t kRedisConnections = 64;  // Redisson's default

}  // namespace

int64_t threads_of(const Settings& settings, size_t instance) {
  return (settings.threads - static_cast<int64_t>(instance) + settings.instances - 1) / settings.instances;
}

PoolSizes PoolSizes::of(const Settings& settings, const StrategyInfo& strategy, size_t instance) {
  if (strategy.needs_service) return {};
  const int64_t threads = threads_of(settings, instance);
  const bool takes_two = strategy.settings.includes(setting_named("lock-pool"));
  const bool shared = takes_two && settings.lock_pool == LockPool::shared;
  return {.mysql = std::min(settings.pool, shared ? 2 * threads : threads),
          .locks = takes_two && !shared ? std::min(settings.pool, threads) : 0,
          .redis = strategy.needs_redis ? std::min(kRedisConnections, threads) : 0};
}

Instance::Instance(const Shop& shop, const StrategyInfo& strategy, const History& history, size_t number,
                   Scheduler* scheduler)
    : shop_(shop),
      strategy_info_(strategy),
      history_(&history),
      number_(number),
      scheduler_(scheduler),
      sizes_(PoolSizes::of(shop.settings, strategy, number)),
      pool_(sizes_.mysql, shop.settings.pool_timeout, [this] { return open_mysql(); }),
      lock_pool_(sizes_.locks, shop.settings.pool_timeout, [this] { return open_mysql(); }),
      redis_pool_(sizes_.redis, shop.settings.pool_timeout,
                  [this] { return std::make_unique<RedisConnection>(shop_.redis); }),
      strategy_(strategy.create(*this)) {}

void Instance::start_afresh(const History& history) {
  history_ = &history;
  strategy_ = strategy_info_.create(*this);
}

std::unique_ptr<MysqlConnection> Instance::open_mysql() const {
  auto connection = std::make_unique<MysqlConnection>(shop_.mysql);
  history_->add_connection(connection->id());
  const Settings& settings = shop_.settings;
  const std::string level = setting_named("isolation").text(static_cast<double>(settings.isolation));
  connection->run("SET SESSION TRANSACTION ISOLATION LEVEL " + replaced(level, "-", " "));
  const int64_t wait_seconds = std::chrono::ceil<std::chrono::seconds>(settings.lock_wait).count();
  connection->run(fmt::format("SET autocommit = 1, innodb_lock_wait_timeout = {}", std::max<int64_t>(wait_seconds, 1)));
  return connection;
}

}  // namespace stockbench
