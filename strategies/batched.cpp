// Buyers waiting in one instance share one transaction. The first to arrive leads the batch, which stays open to
// newcomers while earlier batches are being written, so nobody waits for a timer. One batch inserts its orders
// while the one before it commits; they take the stock strictly in turn.
#include "shop/batch.h"
#include "shop/purchase.h"

namespace stockbench {
namespace {

// Larger batches leave the server idle while their buyers wake, and the buyers idle while it inserts.
constexpr size_t kLargestBatch = 400;

// Its signals are raised in this order, whether it succeeds or fails.
struct Batch {
  std::vector<BatchPurchase::Member> members;
  std::optional<StoreError> error;
  Event closed, has_stock, ended, answered;
};
using BatchRef = std::shared_ptr<Batch>;

class Batched : public Strategy {
  Outcome attempt(Buyer& buyer) override {
    if (buyer.settings().precheck && Purchase(buyer).fails_precheck()) return Outcome::sold_out;
    buyer.work();
    BatchRef batch;
    std::array<BatchRef, 2> earlier;
    size_t place = 0;
    {
      const ActiveStep step(buyer.steps(), {Step::Kind::local, Phase::lock, "join the open batch"});
      std::unique_lock lock(mutex_);
      if (!is_open_ || latest_[0]->members.size() == kLargestBatch) {
        earlier = std::exchange(latest_, {std::make_shared<Batch>(), latest_[0]});
        is_open_ = true;
      }
      batch = latest_[0];
      place = batch->members.size();
      batch->members.push_back({buyer.request()});
      lock.unlock();
      if (place > 0) buyer.steps().wait(batch->answered, kNever);
    }
    if (place == 0) lead(buyer, *batch, earlier[0].get(), earlier[1].get());
    if (batch->error) throw StoreError(*batch->error);
    return batch->members[place].outcome;
  }

  void lead(Buyer& leader, Batch& batch, Batch* previous, Batch* before_previous) {
    try {
      if (previous != nullptr && !previous->closed.raised())
        await(leader, previous, &Batch::closed, "wait behind a full batch");
      Transaction transaction(leader);
      await(leader, before_previous, &Batch::ended, "gather while two batches are under way");
      close(batch);
      BatchPurchase purchase(leader, batch.members);
      if (!scarce_) purchase.insert_ahead();
      await(leader, previous, &Batch::has_stock, "let the batch before take its stock");
      purchase.write();
      scarce_ = purchase.ran_short();
      batch.has_stock.raise();
      if (purchase.changed_anything()) transaction.commit();
    } catch (const StoreError& error) {
      close(batch);
      batch.error = error;
      batch.has_stock.raise();
    }
    batch.ended.raise();
    batch.answered.raise();
  }

  static void await(Buyer& leader, Batch* earlier, Event Batch::*event, std::string_view text) {
    StepContext& steps = leader.steps();
    // Only the wait that ends in closing the batch can change who joins it.
    const ActiveStep step(steps, {Step::Kind::local, Phase::lock, text, event == &Batch::ended});
    if (earlier == nullptr || steps.wait(earlier->*event, steps.now() + leader.settings().lock_wait)) return;
    throw StoreError(StoreError::Kind::lock_timeout, "an earlier batch did not get on within lock-wait");
  }

  void close(Batch& batch) {
    {
      const std::lock_guard lock(mutex_);
      if (latest_[0].get() == &batch) is_open_ = false;
    }
    batch.closed.raise();
  }

  std::mutex mutex_;
  std::array<BatchRef, 2> latest_;
  bool is_open_ = false;
  std::atomic<bool> scarce_{false};  // the last batch ran short, so the next should read before it inserts
};

const Registration kBatched({
    .name = "batched",
    .summary = "waiting buyers of one instance share one transaction",
    .guarantee = "Right on any number of instances. Buyers are served in arrival order, and answered after the commit.",
    .protocol = {"join the open batch", "BEGIN", "gather while two batches are under way",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "let the batch before take its stock",
                 "UPDATE stock SET remain = remain - 1 WHERE id IN (1) AND remain >= 1", "COMMIT"},
    .settings = {.ignores = {"early-read"}},
    .create = make_strategy<Batched>,
});

}  // namespace
}  // namespace stockbench
