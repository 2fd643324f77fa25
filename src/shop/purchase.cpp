#include "shop/purchase.h"

#include <fmt/compile.h>

#include <algorithm>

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
  while (true) {
    const Outcome outcome = transact_once(inside ? lock : nullptr);
    if (!std::exchange(may_claim_another_, false)) return outcome;
  }
}

Outcome Purchase::transact_once(Lock* lock_inside) {
  Transaction transaction(buyer_);
  if (buyer_.settings().early_read)
    buyer_.query(fmt::format("SELECT remain FROM {} WHERE id = {}", shop().stock, product(0)));
  {
    const Held within(lock_inside);
    within.acquire();
    if (const Refusal refusal = read_and_write()) return *refusal;
  }
  if (lock_inside != nullptr) buyer_.record().set(Flag::unlocked_before_commit);
  transaction.commit();
  return cancelling() ? Outcome::cancelled : Outcome::sold;
}

Purchase::Refusal Purchase::read_and_write() {
  const Request& request = buyer_.request();
  const History& history = buyer_.instance().history();
  bool enough = true;
  for (size_t item = 0; item < items(); ++item) {
    remain_[item] = read(item);
    enough &= remain_[item].value_or(INT32_MAX) >= quantity();
  }
  if (remain_[0] && !buyer_.holds_lock()) buyer_.record().set(Flag::unguarded_read);
  if (remain_[0] && buyer_.settings().write == Write::absolute) {
    for (size_t item = 0; item < items(); ++item) history.read(request.id, item) = *remain_[item];
    buyer_.record().set(Flag::absolute_write);
    buyer_.record().decided = history.elapsed();
  }

  if (cancelling()) {  // JPA flushes deletes last
    const Refusal refusal = write_stock();
    if (!refusal) delete_orders(buyer_, {&request.cancels, 1});
    return refusal;
  }
  Claims claims(buyer_, {&request.user, 1});
  const auto claim = claims.take(request.user);
  if (!claim) return Outcome::refused;
  if (!enough) return Outcome::sold_out;
  const bool insert_first = buyer_.settings().first == First::insert;
  if (const Refusal refusal = insert_first ? insert_order(claims, *claim) : write_stock()) return refusal;
  return insert_first ? write_stock() : insert_order(claims, *claim);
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
  may_claim_another_ = claims.take(buyer_.request().user).has_value();
  return Outcome::refused;
}

int64_t Purchase::peek(ProductId product) {
  return buyer_.query_committed(fmt::format("SELECT remain FROM {} WHERE id = {}", shop().stock, product)).number();
}

SqlResult Purchase::select(size_t item, std::string_view columns) {
  const std::string statement =
      fmt::format(FMT_COMPILE("SELECT {} FROM {} WHERE id = {}{}"), columns, shop().stock, product(item), locking_);
  return locking_.empty() ? buyer_.query(statement) : buyer_.query_locking(statement);
}

std::string Purchase::relative_change() const {
  return (cancelling() ? "remain + " : "remain - ") + std::to_string(quantity());
}

bool Purchase::update(size_t item, std::string_view also_set, std::string_view also_where) {
  const bool absolute = remain_[item] && buyer_.settings().write == Write::absolute;
  const std::string value =
      absolute ? std::to_string(*remain_[item] + (cancelling() ? quantity() : -quantity())) : relative_change();
  return buyer_.execute(fmt::format(FMT_COMPILE("UPDATE {} SET remain = {}{} WHERE id = {}{}"), shop().stock, value,
                                    also_set, product(item), also_where)) > 0;
}

Purchase::Refusal Purchase::write(size_t item) {
  update(item);
  return {};
}

}  // namespace stockbench
