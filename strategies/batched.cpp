// Buyers waiting in one instance share one transaction. The first to arrive leads the batch. The batch stays open to
// newcomers while earlier batches are being written, so nobody waits for a timer.
//
// A batch passes these states. Each raises one event, on failure too, so that later batches never wait for ever.
//
//   state        its leader                                        raises when done
//   gathering    begins, and waits until batch n-2 has `ended`     closed
//   inserting    inserts all its orders, which locks no stock
//   waiting      waits until batch n-1 `has_stock`
//   taking       updates the stock row, and so holds its lock      has_stock
//   committing   commits, and then wakes the members               ended, answered
//
// So two batches are being written at most, and they take the stock in the order in which they were opened.
// Example, with time running to the right:
//
//   batch 1   insert  take  commit
//   batch 2   insert  wait  take (gets the lock after 1 commits)  commit
//   batch 3   gathering ..........  insert  wait                  take ...
//
// A full batch that has no connection yet could be overtaken in the pool by the next one, which would then wait for it
// while it held the last connection. So a leader begins only once the batch before is `closed`.
#include "batch_purchase.h"
#include "workloads/stock/purchase.h"

namespace stockbench {
namespace {

// Larger batches leave the server idle while their buyers wake, and the buyers idle while it inserts.
constexpr size_t kLargestBatch = 400;

struct Batch {
  std::vector<BatchPurchase::Member> members;
  std::optional<StoreError> error;
  Event closed, has_stock, ended, answered;
};
using BatchRef = std::shared_ptr<Batch>;

struct Membership {
  BatchRef batch;
  size_t place = 0;
  // Only for the leader, and null if there is no such batch.
  BatchRef previous = {};
  BatchRef before_previous = {};

  bool is_leader() const { return place == 0; }
};

class Batched : public Strategy {
 public:
  Outcome attempt(Buyer& buyer) override {
    if (Purchase(buyer).fails_precheck()) return Outcome::sold_out;
    buyer.attempt().spend_work();
    const Membership membership = join_and_wait(buyer);
    if (membership.is_leader()) lead(buyer, membership);
    const Batch& batch = *membership.batch;
    if (batch.error) throw StoreError(*batch.error);
    return batch.members[membership.place].outcome;
  }

 private:
  // A leader does not wait.
  Membership join_and_wait(Buyer& buyer) {
    const ActiveStep step(
        buyer.steps(),
        {.kind = Step::Kind::local, .phase = Phase::lock, .text = "join the open batch", .shared = "members"});
    Membership membership = join(buyer.request());
    if (!membership.is_leader()) buyer.steps().wait(membership.batch->answered, kNever);
    return membership;
  }

  Membership join(const Request& request) {
    const std::lock_guard lock(mutex_);
    Membership membership;
    if (!latest_is_open_ || latest_->members.size() == kLargestBatch) {
      membership.before_previous = before_latest_;
      membership.previous = latest_;
      before_latest_ = latest_;
      latest_ = std::make_shared<Batch>();
      latest_is_open_ = true;
    }
    membership.batch = latest_;
    membership.place = latest_->members.size();
    latest_->members.push_back({request});
    return membership;
  }

  void lead(Buyer& leader, const Membership& membership) {
    Batch& batch = *membership.batch;
    try {
      write(leader, membership);
    } catch (const StoreError& error) {
      batch.error = error;
    }
    mark_change(leader, "answer the batch", batch.error ? "" : "ends");
    if (batch.error) {
      close(batch);
      batch.has_stock.raise();
    }
    batch.ended.raise();
    batch.answered.raise();
  }

  void write(Buyer& leader, const Membership& membership) {
    Batch& batch = *membership.batch;
    const BatchRef& previous = membership.previous;
    if (previous && !previous->closed.raised()) {
      await(leader, previous, &Batch::closed, "wait behind a full batch", Step::Order::irrelevant);
    }
    Transaction transaction(leader.sql());
    // This is the only wait that can change who joins the batch.
    await(leader, membership.before_previous, &Batch::ended, "gather while two batches are under way",
          Step::Order::matters);
    close(batch);
    BatchPurchase purchase(leader, batch.members);
    if (!stock_is_scarce_) purchase.insert_ahead();
    await(leader, previous, &Batch::has_stock, "let the batch before take its stock", Step::Order::irrelevant);
    purchase.write();
    mark_change(leader, "let the next batch take its stock", "turns");
    stock_is_scarce_ = purchase.ran_short();
    batch.has_stock.raise();
    if (purchase.changed_anything()) transaction.commit();
  }

  static void await(Buyer& leader, const BatchRef& earlier, Event Batch::* event, std::string_view text,
                    Step::Order order) {
    StepContext& steps = leader.steps();
    const std::string_view shared = event == &Batch::has_stock ? "turns" : "";
    const ActiveStep step(
        steps, {.kind = Step::Kind::local, .phase = Phase::lock, .text = text, .order = order, .shared = shared});
    if (!earlier || steps.wait((*earlier).*event, steps.now() + leader.settings().lock_wait)) return;
    throw StoreError(StoreError::Kind::lock_timeout, "an earlier batch did not finish within lock-wait");
  }

  // Tells the search that what follows changes the batches. A search that is being abandoned refuses every step.
  static void mark_change(Buyer& leader, std::string_view text, std::string_view shared) {
    succeeds([&] {
      Step step{Step::Kind::local, Phase::lock, text, Step::Order::irrelevant, Step::Listing::routine};
      step.shared = shared;
      const ActiveStep active(leader.steps(), step);
    });
  }

  void close(Batch& batch) {
    {
      const std::lock_guard lock(mutex_);
      if (latest_.get() == &batch) latest_is_open_ = false;
    }
    batch.closed.raise();
  }

  std::mutex mutex_;
  BatchRef latest_;
  BatchRef before_latest_;
  bool latest_is_open_ = false;
  std::atomic<bool> stock_is_scarce_{false};  // the last batch ran short, so the next should read before it inserts
};

const Registration kBatched({
    .name = "batched",
    .summary = "waiting buyers of one instance share one transaction",
    .guarantee =
        "Correct on any number of instances. Buyers are served in arrival order, and answered after the commit.",
    .protocol = {"join the open batch", "BEGIN", "gather while two batches are under way",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "let the batch before take its stock",
                 "UPDATE stock SET remain = remain - 1 WHERE id IN (1) AND remain >= 1", "COMMIT"},
    .position = 150,
    .style = ChartStyle{"#332288", 15},
    .settings = {.ignores = {SettingId::early_read}},
    .create = make_strategy<Batched>,
});

}  // namespace
}  // namespace stockbench
