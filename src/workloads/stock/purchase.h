#pragma once

#include "workloads/stock/lock.h"
#include "workloads/stock/rules.h"
#include "workloads/stock/strategy.h"

namespace stockbench {

// The purchase: read, check, insert the order, write the stock, commit. A cancellation goes the same way with the
// opposite sign. A strategy wraps it in a Lock, or overrides the pieces that it does differently.
class Purchase {
 public:
  // Nothing means "go on". Any outcome rolls back and is what `transact` returns; `pending` suits a strategy that
  // will look elsewhere.
  using Refusal = std::optional<Outcome>;

  // `locking` ends the read's SELECT, as in " FOR UPDATE".
  explicit Purchase(Buyer& buyer, std::string_view locking = "") : buyer_(buyer), locking_(locking) {}
  virtual ~Purchase() = default;

  // The precheck, if it is on, and then `transact`.
  Outcome run(Lock* lock = nullptr);
  // One transaction, with the lock held as lock-scope says.
  Outcome transact(Lock* lock = nullptr);
  // Whether precheck is on and a committed read shows too little of some item.
  bool fails_precheck();

 protected:
  // What remains of a product, outside any transaction.
  virtual int64_t peek(ProductId product);
  // With the lock held, before BEGIN.
  virtual Refusal enter() { return {}; }
  // What remains of an item; nothing if `write` does the checking.
  virtual std::optional<int64_t> read(size_t item) { return select(item, "remain").number(); }
  virtual Refusal write(size_t item);

  // Outside a transaction. It never sees an uncommitted write, whatever the isolation setting.
  SqlResult query_committed(const std::string& statement);
  SqlResult select(size_t item, std::string_view columns);
  // Writes the item's new stock, absolute or relative as set. False if `also_where` matched no row.
  bool update(size_t item, std::string_view also_set = "", std::string_view also_where = "");

  Buyer& buyer() const { return buyer_; }
  const RunContext& run_context() const { return buyer_.run(); }
  const Settings& settings() const { return buyer_.settings(); }
  ProductId product(size_t item) const { return buyer_.request().items[item]; }
  size_t items() const { return buyer_.request().item_count; }
  int64_t quantity() const { return buyer_.settings().quantity; }
  bool cancelling() const { return !buyer_.request().is_purchase(); }
  // "remain - 2" for a sale, "remain + 2" for a cancellation.
  std::string relative_change() const;

 private:
  Outcome transact_once(Lock* lock_inside);
  void read_stock();
  Refusal read_and_write();
  Refusal write_stock();
  Refusal insert_order(Claims& claims, int64_t claim);

  Buyer& buyer_;
  std::string_view locking_;
  std::array<std::optional<int32_t>, kMaxItems> remain_{};
  bool may_claim_another_ = false;
};

}  // namespace stockbench
