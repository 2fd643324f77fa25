// The pub/sub lock plus a fencing token. The holder commits its token to the row before it reads, and its write
// requires that same token. A check in the write alone is not enough: a holder whose lease has run out could
// still write between its successor's read and write.
#include "workloads/stock/purchase.h"
#include "workloads/stock/redis_lock.h"

namespace stockbench {
namespace {

class FencedPurchase : public Purchase {
 public:
  FencedPurchase(Buyer& buyer, const PubSubLock& lock) : Purchase(buyer), lock_(lock) {}

 private:
  Refusal enter() override {
    const SqlSession::Lease connection = buyer().sql().borrow(buyer().instance().pool());
    for (size_t item = 0; item < items(); ++item) {
      const std::string raise = fmt::format("UPDATE {0} SET fence = {1} WHERE id = {2} AND fence < {1}",
                                            stock_table(run_context()), lock_.token(item), product(item));
      if (buyer().sql().send(*connection, raise, Phase::lock).matched == 0) return Outcome::failed_conflict;
    }
    return {};
  }

  Refusal write(size_t item) override {
    return update(item, "", fmt::format(" AND fence = {}", lock_.token(item))) ? Refusal() : Outcome::failed_conflict;
  }

  const PubSubLock& lock_;
};

class RedisFenced : public Strategy {
 public:
  explicit RedisFenced(Instance& instance) : state_(instance) {}

  Outcome attempt(Buyer& buyer) override {
    PubSubLock lock(buyer, state_, PubSubLock::Fencing::on);
    return FencedPurchase(buyer, lock).run(&lock);
  }

 private:
  PubSubLock::InstanceState state_;
};

const Registration kRedisFenced({
    .name = "redis-fenced",
    .summary = "the pub/sub lock plus a fencing token on the row",
    .guarantee =
        "Correct even when a lease runs out or Redis restarts: the write of a late holder is refused, and it retries.",
    .protocol = {"EVAL <acquire> lock:1 token:1", "UPDATE stock SET fence = 1 WHERE id = 1 AND fence < 1", "BEGIN",
                 "SELECT remain FROM stock WHERE id = 1", "UPDATE stock SET remain = 499 WHERE id = 1 AND fence = 1",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)", "COMMIT",
                 "EVAL <release and publish> lock:1"},
    .position = 100,
    .style = ChartStyle{"#663333", 7},
    .settings = {.uses = {SettingId::first, SettingId::write, SettingId::lease, SettingId::watchdog_timeout,
                          SettingId::owner_check},
                 .defaults = {{SettingId::first, "update"}, {SettingId::max_retries, "unlimited"}}},
    .create = make_strategy<RedisFenced>,
    .needs_redis = true,
    .stock_columns = "fence BIGINT NOT NULL DEFAULT 0",
});

}  // namespace
}  // namespace stockbench
