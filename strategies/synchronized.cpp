// One mutex for the whole instance, over all products, as a synchronized method is in Java.
#include "workloads/stock/purchase.h"

namespace stockbench {
namespace {

class Monitor : public Lock {
 public:
  Monitor(Buyer& buyer, Semaphore& mutex) : Lock(buyer, Flag::held_local_lock), mutex_(mutex) {}

 private:
  size_t count() const override { return 1; }

  bool lock(size_t /*item*/) override {
    const ActiveStep step(buyer().steps(), {Step::Kind::local, Phase::lock, "lock the mutex"});
    return mutex_.acquire(buyer().steps(), buyer().settings().lock_wait);
  }

  void unlock(size_t /*item*/) override {
    const ActiveStep step(buyer().steps(), {Step::Kind::local, Phase::lock, "unlock the mutex"});
    mutex_.release();
  }

  Semaphore& mutex_;
};

class Synchronized : public Strategy {
  Outcome attempt(Buyer& buyer) override {
    Monitor monitor(buyer, mutex_);
    return Purchase(buyer).run(&monitor);
  }

  Semaphore mutex_{1};
};

const Registration kSynchronized({
    .name = "synchronized",
    .summary = "one mutex per instance, as in Java",
    .guarantee = "Correct on one instance, if the mutex is held until after COMMIT. A second instance breaks it.",
    .known_as = {"mutex"},
    .protocol = {"lock the mutex", "BEGIN", "SELECT remain FROM stock WHERE id = 1",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "UPDATE stock SET remain = 499 WHERE id = 1", "COMMIT", "unlock the mutex"},
    .position = 20,
    .style = ChartStyle{"#999933", 9},
    .settings = {.uses = {SettingId::first, SettingId::write, SettingId::lock_scope}},
    .create = make_strategy<Synchronized>,
});

}  // namespace
}  // namespace stockbench
