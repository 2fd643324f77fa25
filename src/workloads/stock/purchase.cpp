#include "workloads/stock/purchase.h"

#include <fmt/compile.h>

#include <algorithm>

#include "base/assert.h"

namespace stockbench {
namespace {

// Holds a lock, if there is one, to the end of a scope.
class Held {
 public:
  explicit Held(Lock* lock) : lock_(lock) {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    if (lock_ != nullptr) lock_->release();
  }

  void acquire() const {
    if (lock_ != nullptr) lock_->acquire();
  }

 private:
  Lock* lock_;
};

}  // namespace

Outcome Purchase::run(Lock* lock) { return fails_precheck() ? Outcome::sold_out : transact(lock); }

bool Purchase::fails_precheck() {
  return buyer_.settings().precheck && !cancelling() &&
         std::ranges::any_of(buyer_.request().products(), [&](ProductId wanted) { return peek(wanted) < quantity(); });
}

Outcome Purchase::transact(Lock* lock) {
  const bool inside = lock != nullptr && buyer_.settings().lock_scope == LockScope::inside;
  const Held around(inside ? nullptr : lock);
  around.acquire();
  if (const Refusal refusal = enter()) return *refusal;
  // Each further round follows a claim that another request took, and a user has only so many.
  while (true) {
    may_claim_another_ = false;
    const Outcome outcome = transact_once(inside ? lock : nullptr);
    if (!may_claim_another_) return outcome;
  }
}

Outcome Purchase::transact_once(Lock* lock_inside) {
  Transaction transaction(buyer_.sql());
  if (buyer_.settings().early_read)
    buyer_.sql().query(fmt::format("SELECT remain FROM {} WHERE id = {}", stock_table(run_context()), product(0)));
  {
    const Held within(lock_inside);
    within.acquire();
    if (const Refusal refusal = read_and_write()) return *refusal;
  }
  if (lock_inside != nullptr) buyer_.record().set(Flag::unlocked_before_commit);
  transaction.commit();
  return traits_of(buyer_.request().kind).success;
}

// It also records what was read, for the audit.
void Purchase::read_stock() {
  for (size_t item = 0; item < items(); ++item) remain_[item] = read(item);
  if (!remain_[0]) return;
  Record& record = buyer_.record();
  if (!record.has(Flag::held_local_lock) && !record.has(Flag::held_server_lock)) record.set(Flag::unguarded_read);
  if (settings().write != Write::absolute) return;
  for (size_t item = 0; item < items(); ++item) {
    buyer_.history().requests.set_read(buyer_.request().id, item, remain_[item].value_or(0));
  }
  record.set(Flag::absolute_write);
  record.earliest_effect = buyer_.history().elapsed();
}

Purchase::Refusal Purchase::read_and_write() {
  const Request& request = buyer_.request();
  read_stock();
  Claims claims(buyer_, std::span(&request.user, cancelling() ? 0 : 1));
  const auto has_enough = [&](size_t item) { return !remain_[item] || *remain_[item] >= quantity(); };
  const Decision decision = decide(request, claims, has_enough);
  if (!is_success(decision.outcome)) return decision.outcome;

  if (cancelling()) {  // JPA flushes deletes last
    const Refusal refusal = write_stock();
    if (!refusal) delete_orders(buyer_, {&request.parent, 1});
    return refusal;
  }
  if (settings().first == First::insert) {
    const Refusal refusal = insert_order(claims, decision.claim);
    return refusal ? refusal : write_stock();
  }
  const Refusal refusal = write_stock();
  return refusal ? refusal : insert_order(claims, decision.claim);
}

Purchase::Refusal Purchase::write_stock() {
  for (size_t item = 0; item < items(); ++item) {
    if (const Refusal refusal = write(item)) return refusal;
  }
  return {};
}

// Losing a claim number to another of the user's requests is no refusal while the user has more. It takes a new
// transaction to try the next: a failed INSERT leaves gap locks, on which two second tries would deadlock.
Purchase::Refusal Purchase::insert_order(Claims& claims, int64_t claim) {
  OrderInsert insert(buyer_);
  insert.add(buyer_.request(), claim);
  if (insert.send()) return {};
  may_claim_another_ = !claims.is_at_limit(buyer_.request().user);
  return Outcome::refused;
}

SqlResult Purchase::query_committed(const std::string& statement) {
  SqlSession& sql = buyer_.sql();
  STOCKBENCH_ASSERT(!sql.in_transaction());
  const SqlSession::Lease connection = sql.borrow(buyer_.instance().pool());
  if (settings().isolation == Isolation::read_uncommitted) {
    sql.send(*connection, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED", Phase::sql, Step::Order::irrelevant);
  }
  return sql.send(*connection, statement, Phase::sql);
}

int64_t Purchase::peek(ProductId product) {
  return query_committed(fmt::format("SELECT remain FROM {} WHERE id = {}", stock_table(run_context()), product))
      .number();
}

SqlResult Purchase::select(size_t item, std::string_view columns) {
  const std::string statement = fmt::format(FMT_COMPILE("SELECT {} FROM {} WHERE id = {}{}"), columns,
                                            stock_table(run_context()), product(item), locking_);
  return locking_.empty() ? buyer_.sql().query(statement) : buyer_.sql().query_locking(statement);
}

std::string Purchase::relative_change() const {
  return (cancelling() ? "remain + " : "remain - ") + std::to_string(quantity());
}

bool Purchase::update(size_t item, std::string_view also_set, std::string_view also_where) {
  const bool absolute = remain_[item] && buyer_.settings().write == Write::absolute;
  const std::string value =
      absolute ? std::to_string(*remain_[item] - buyer_.request().units(settings())) : relative_change();
  const std::string statement = fmt::format(FMT_COMPILE("UPDATE {} SET remain = {}{} WHERE id = {}{}"),
                                            stock_table(run_context()), value, also_set, product(item), also_where);
  return buyer_.sql().write(statement).matched > 0;
}

Purchase::Refusal Purchase::write(size_t item) {
  update(item);
  return {};
}

}  // namespace stockbench
