// MySQL's GET_LOCK, on a second connection so that it outlasts the purchase's COMMIT.
#include "workloads/stock/purchase.h"

namespace stockbench {
namespace {

class NamedLock : public Lock {
 public:
  explicit NamedLock(Buyer& buyer) : Lock(buyer, Flag::held_server_lock) {}

 private:
  bool lock(size_t item) override {
    if (!connection_) connection_ = buyer().sql().borrow(buyer().instance().lock_pool());
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(buyer().settings().lock_wait).count();
    const SqlResult answer = send(fmt::format("SELECT GET_LOCK('{}', {})", name(item), seconds));
    // NULL, not 0, is how a killed wait ends.
    if (!answer.cells.at(0)) throw connection_->lost("the wait for a named lock was killed");
    return answer.number() == 1;
  }

  void unlock(size_t item) override { send(fmt::format("SELECT RELEASE_LOCK('{}')", name(item))); }

  std::string name(size_t item) const { return buyer().run().key("lock", product(item)); }
  SqlResult send(const std::string& statement) { return buyer().sql().send(*connection_, statement, Phase::lock); }

  SqlSession::Lease connection_;
};

Outcome attempt(Buyer& buyer) {
  NamedLock lock(buyer);
  return Purchase(buyer).run(&lock);
}

void adjust_needs(const Settings& settings, Needs& needs) {
  needs.lock_pool = settings.lock_pool == LockPool::separate;
  needs.connections_per_buyer = needs.lock_pool ? 1 : 2;
}

const Registration kNamedLock({
    .name = "named-lock",
    .summary = "GET_LOCK on a second connection",
    .guarantee = "Correct on any number of instances while the lock's connection stays open. If it uses the purchase's "
                 "own pool, its waiters can take every connection from the holder.",
    .known_as = {"get-lock"},
    .protocol = {"SELECT GET_LOCK('lock:1', 50)", "BEGIN", "SELECT remain FROM stock WHERE id = 1",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "UPDATE stock SET remain = 499 WHERE id = 1", "COMMIT", "SELECT RELEASE_LOCK('lock:1')"},
    .position = 70,
    .style = ChartStyle{"#aa4499", 9},
    .settings = {.uses = {SettingId::first, SettingId::write, SettingId::lock_scope, SettingId::lock_pool}},
    .create = stateless(attempt),
    .adjust_needs = adjust_needs,
});

}  // namespace
}  // namespace stockbench
