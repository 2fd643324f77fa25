// Redisson's RLock: waiters sleep until a release is published, and each release wakes one waiter per instance.
#include "shop/purchase.h"
#include "shop/redis_lock.h"

namespace stockbench {
namespace {

class RedisPubSub : public Strategy {
 public:
  explicit RedisPubSub(Instance& instance) : client_(instance) {}

  Outcome attempt(Buyer& buyer) override {
    PubSubLock lock(buyer, client_);
    return Purchase(buyer).run(&lock);
  }

 private:
  PubSubLock::Client client_;
};

const Registration kRedisPubSub({
    .name = "redis-pubsub",
    .summary = "Redisson's lock: waiters sleep until a release is published",
    .guarantee =
        "Right while every holder finishes within its lease. It is not fair, so a short lock-wait starves some.",
    .known_as = {"redisson", "rlock"},
    .protocol = {"EVAL <acquire> lock:1", "BEGIN", "SELECT remain FROM stock WHERE id = 1",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "UPDATE stock SET remain = 499 WHERE id = 1", "COMMIT", "EVAL <release and publish> lock:1"},
    .settings = {.uses = {"first", "write", "lock-scope", "lease", "watchdog-timeout", "owner-check"}},
    .create = make_strategy<RedisPubSub>,
    .needs_redis = true,
});

}  // namespace
}  // namespace stockbench
