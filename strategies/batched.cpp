// Buyers waiting in one instance share one transaction. The first to arrive leads the batch; it stays open to
// newcomers while the batch before it is being written and committed, so nobody waits for a timer.
#include "shop/batch.h"
#include "shop/purchase.h"

namespace stockbench {
namespace {

constexpr size_t kLargestBatch = 10'000;  // keeps its INSERT well within max_allowed_packet

struct Batch {
  std::vector<BatchPurchase::Member> members;
  std::optional<StoreError> error;
  Signal answered;
};

class Batched : public Strategy {
  Outcome attempt(Buyer& buyer) override {
    if (Purchase(buyer).fails_precheck()) return Outcome::sold_out;
    buyer.work();
    std::shared_ptr<Batch> batch;
    size_t place = 0;
    {
      const ActiveStep step(buyer.seam(), {Step::Kind::local, Phase::lock, "join the open batch"});
      std::unique_lock lock(mutex_);
      if (!open_ || open_->members.size() == kLargestBatch) open_ = std::make_shared<Batch>();
      batch = open_;
      place = batch->members.size();
      batch->members.push_back({buyer.request()});
      lock.unlock();
      if (place > 0) buyer.seam().wait(batch->answered, kNever);
    }
    if (place == 0) lead(buyer, batch);
    if (batch->error) throw StoreError(*batch->error);
    return batch->members[place].outcome;
  }

  void lead(Buyer& leader, const std::shared_ptr<Batch>& batch) {
    bool has_turn = false;
    try {
      Transaction transaction(leader);
      {
        const ActiveStep step(leader.seam(), {Step::Kind::local, Phase::lock, "close the batch in its turn"});
        has_turn = turn_.acquire(leader.seam(), leader.settings().lock_wait);
        if (!has_turn)
          throw StoreError(StoreError::Kind::lock_timeout, "the batch before did not end within lock-wait");
        close(batch);
      }
      BatchPurchase purchase(leader, batch->members);
      purchase.write();
      if (purchase.changed_anything()) transaction.commit();
    } catch (const StoreError& error) {
      close(batch);
      batch->error = error;
    }
    if (has_turn) turn_.release();
    batch->answered.raise();
  }

  void close(const std::shared_ptr<Batch>& batch) {
    const std::lock_guard lock(mutex_);
    if (open_ == batch) open_.reset();
  }

  std::mutex mutex_;
  std::shared_ptr<Batch> open_;
  Semaphore turn_{1};
};

const Registration kBatched({
    .name = "batched",
    .summary = "waiting buyers of one instance share one transaction",
    .guarantee = "Right on any number of instances. Buyers are served in arrival order, and answered after the commit.",
    .protocol = {"join the open batch", "BEGIN", "close the batch in its turn",
                 "SELECT id, remain FROM stock WHERE id IN (1) FOR UPDATE",
                 "UPDATE stock SET remain = CASE id WHEN 1 THEN 499 END WHERE id IN (1)",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)", "COMMIT"},
    .create = make_strategy<Batched>,
});

}  // namespace
}  // namespace stockbench
