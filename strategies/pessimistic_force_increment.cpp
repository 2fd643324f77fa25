// JPA's PESSIMISTIC_FORCE_INCREMENT as Hibernate 6 sends it: an exclusive lock with NOWAIT, whatever the timeout
// hint says, and a version bump straight after the load.
#include "workloads/stock/versioned_purchase.h"

namespace stockbench {
namespace {

class ForceIncrement : public VersionedPurchase {
 public:
  explicit ForceIncrement(Buyer& buyer) : VersionedPurchase(buyer, " FOR UPDATE NOWAIT") {}

 private:
  std::optional<int64_t> read(size_t item) override {
    const auto remain = VersionedPurchase::read(item);
    const int64_t loaded = version(item)++;
    buyer().sql().write(fmt::format("UPDATE {} SET version = {} WHERE id = {} AND version = {}",
                                    stock_table(run_context()), loaded + 1, product(item), loaded));
    return remain;
  }
};

Outcome attempt(Buyer& buyer) { return ForceIncrement(buyer).run(); }

const Registration kForceIncrement({
    .name = "pessimistic-force-increment",
    .summary = "FOR UPDATE NOWAIT and a version increment; most buyers fail",
    .guarantee =
        "The data stays correct, but NOWAIT fails every buyer that finds the row locked, so stock goes unsold.",
    .protocol = {"BEGIN", "SELECT remain, version FROM stock WHERE id = 1 FOR UPDATE NOWAIT",
                 "UPDATE stock SET version = 1 WHERE id = 1 AND version = 0",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "UPDATE stock SET remain = 499, version = 2 WHERE id = 1 AND version = 1", "COMMIT"},
    .position = 50,
    .expect = Verdict::undersold,
    .style = ChartStyle{"#882255", 13},
    .settings = {.uses = {SettingId::first, SettingId::write}},
    .create = stateless(attempt),
    .stock_columns = VersionedPurchase::kColumn,
});

}  // namespace
}  // namespace stockbench
