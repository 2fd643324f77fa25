// Redisson's RLock: waiters sleep until a release is published, and each release wakes one waiter per instance.
#include "workloads/stock/purchase.h"
#include "workloads/stock/redis_lock.h"

namespace stockbench {
namespace {

class RedisPubSub : public Strategy {
 public:
  explicit RedisPubSub(Instance& instance) : state_(instance) {}

  Outcome attempt(Buyer& buyer) override {
    PubSubLock lock(buyer, state_);
    return Purchase(buyer).run(&lock);
  }

 private:
  PubSubLock::InstanceState state_;
};

const Registration kRedisPubSub({
    .name = "redis-pubsub",
    .summary = "Redisson's lock: waiters sleep until a release is published",
    .guarantee = "Correct while every holder finishes within its lease. It is not fair, so with a short lock-wait some "
                 "buyers never get the lock.",
    .known_as = {"redisson", "rlock"},
    .protocol = {"EVAL <acquire> lock:1", "BEGIN", "SELECT remain FROM stock WHERE id = 1",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "UPDATE stock SET remain = 499 WHERE id = 1", "COMMIT", "EVAL <release and publish> lock:1"},
    .position = 90,
    .style = ChartStyle{"#d55e00", 13},
    .settings = {.uses = {SettingId::first, SettingId::write, SettingId::lock_scope, SettingId::lease,
                          SettingId::watchdog_timeout, SettingId::owner_check}},
    .create = make_strategy<RedisPubSub>,
    .needs_redis = true,
});

}  // namespace
}  // namespace stockbench
