// SET NX in a loop, as it is written by hand on Lettuce.
#include "workloads/stock/purchase.h"
#include "workloads/stock/redis_lock.h"

namespace stockbench {
namespace {

constexpr RedisScript kDeleteIfMine{"delete if mine", R"(
  if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end
  return 0)"};

class SpinLock : public RedisLock {
 public:
  using RedisLock::RedisLock;

 private:
  bool take(size_t item, std::chrono::milliseconds lease, Time deadline) override {
    RedisCommand set = {"SET", key(item), owner(), "NX"};
    if (lease > 0ms) set.insert(set.end(), {"PX", std::to_string(lease.count())});
    StepContext& steps = buyer().steps();
    while (buyer().redis().run(set, Phase::lock).is_nil()) {
      const Nanos time_left = deadline - steps.now();
      if (time_left <= 0s) return false;
      steps.sleep({Step::Kind::poll, Phase::lock, "sleep, then try again"},
                  std::min(buyer().backoff().next(), time_left));
    }
    return true;
  }

  bool release_key(size_t item) override {
    if (!buyer().settings().owner_check) return buyer().redis().run({"DEL", key(item)}, Phase::lock).integer == 1;
    return buyer().redis().eval(kDeleteIfMine, {key(item)}, {owner()}, Phase::lock).integer == 1;
  }
};

class RedisSpin : public Strategy {
 public:
  explicit RedisSpin(Instance& instance) : watchdog_(instance) {}

  Outcome attempt(Buyer& buyer) override {
    SpinLock lock(buyer, watchdog_);
    return Purchase(buyer).run(&lock);
  }

 private:
  Watchdog watchdog_;
};

const Registration kRedisSpin({
    .name = "redis-spin",
    .summary = "Redis SET NX in a polling loop, as on Lettuce",
    .guarantee =
        "Correct while every holder finishes within its lease. With no lease, a crashed holder blocks for ever.",
    .known_as = {"lettuce", "setnx"},
    .protocol = {"SET lock:1 request-1 NX PX 3000", "BEGIN", "SELECT remain FROM stock WHERE id = 1",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "UPDATE stock SET remain = 499 WHERE id = 1", "COMMIT", "EVAL <delete if mine> lock:1"},
    .position = 80,
    .style = ChartStyle{"#ddcc77", 11},
    .settings = {.uses = {SettingId::first, SettingId::write, SettingId::lock_scope, SettingId::lease,
                          SettingId::watchdog_timeout, SettingId::owner_check},
                 .defaults = {{SettingId::lease, "3s"}, {SettingId::backoff, "100ms"}}},
    .create = make_strategy<RedisSpin>,
    .needs_redis = true,
});

}  // namespace
}  // namespace stockbench
