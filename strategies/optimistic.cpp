// JPA's @Version: no lock, and a write that finds the version changed is a conflict. Each retry is a new
// transaction, because the old snapshot would show the old version for ever.
#include "workloads/stock/versioned_purchase.h"

namespace stockbench {
namespace {

Outcome attempt(Buyer& buyer) { return VersionedPurchase(buyer).run(); }

const Registration kOptimistic({
    .name = "optimistic",
    .summary = "version column, retried on conflict",
    .guarantee = "The data stays correct on any number of instances, above READ UNCOMMITTED. With a limit on retries, "
                 "buyers fail while stock remains.",
    .known_as = {"version"},
    .protocol = {"BEGIN", "SELECT remain, version FROM stock WHERE id = 1",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "UPDATE stock SET remain = 499, version = 1 WHERE id = 1 AND version = 0", "COMMIT"},
    .position = 60,
    .style = ChartStyle{"#e69f00", 5},
    .settings = {.uses = {SettingId::first, SettingId::write}, .defaults = {{SettingId::max_retries, "unlimited"}}},
    .create = stateless(attempt),
    .stock_columns = VersionedPurchase::kColumn,
});

}  // namespace
}  // namespace stockbench
