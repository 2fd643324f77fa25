#pragma once

#include "workloads/stock/clean_up.h"

namespace stockbench {

// A lock outside InnoDB, for one attempt: by default one lock for each of the request's products, in their order.
class Lock {
 public:
  Lock(Buyer& buyer, Flag kind) : buyer_(buyer), kind_(kind) {}
  virtual ~Lock() = default;

  // Throws StoreError, and may then hold some of the locks.
  void acquire() {
    while (held_ < count()) {
      if (!lock(held_))
        throw StoreError(StoreError::Kind::lock_timeout, "the lock did not become free within lock-wait");
      ++held_;
      buyer_.attempt().note_lock(kind_);
    }
  }

  // A failed unlock cannot undo a sale, so it does not change the answer.
  void release() noexcept {
    while (held_ > 0) {
      --held_;
      if (!try_to_clean_up(buyer_, [&] { unlock(held_); })) buyer_.record().set(Flag::lock_lost);
    }
  }

 protected:
  Buyer& buyer() const { return buyer_; }
  ProductId product(size_t item) const { return buyer_.request().items[item]; }

  virtual size_t count() const { return buyer_.request().item_count; }
  // False if lock-wait ran out.
  virtual bool lock(size_t item) = 0;
  virtual void unlock(size_t item) = 0;

 private:
  Buyer& buyer_;
  Flag kind_;
  size_t held_ = 0;
};

}  // namespace stockbench
