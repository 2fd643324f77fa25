// JPA's PESSIMISTIC_READ: a shared row lock, which the UPDATE must then upgrade.
#include "workloads/stock/purchase.h"

namespace stockbench {
namespace {

// The same lock as MySQL's FOR SHARE, which MariaDB does not know.
Outcome attempt(Buyer& buyer) { return Purchase(buyer, " LOCK IN SHARE MODE").run(); }

const Registration kPessimisticRead({
    .name = "pessimistic-read",
    .summary = "shared row lock, then update",
    .guarantee =
        "The data stays correct, but any two buyers that overlap deadlock, so most fail and stock goes unsold.",
    .known_as = {"for-share"},
    .protocol = {"BEGIN", "SELECT remain FROM stock WHERE id = 1 LOCK IN SHARE MODE",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "UPDATE stock SET remain = 499 WHERE id = 1", "COMMIT"},
    .position = 30,
    .expect = Verdict::undersold,
    .style = ChartStyle{"#cc6677", 11},
    .settings = {.uses = {SettingId::first, SettingId::write}},
    .create = stateless(attempt),
});

}  // namespace
}  // namespace stockbench
