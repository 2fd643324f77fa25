// JPA's PESSIMISTIC_WRITE: the read takes the row's exclusive lock, and COMMIT releases it.
#include "workloads/stock/purchase.h"

namespace stockbench {
namespace {

Outcome attempt(Buyer& buyer) { return Purchase(buyer, " FOR UPDATE").run(); }

const Registration kPessimisticWrite({
    .name = "pessimistic-write",
    .summary = "exclusive row lock: SELECT ... FOR UPDATE",
    .guarantee = "Correct on any number of instances. Orders of several items must lock them in one order.",
    .known_as = {"for-update"},
    .protocol = {"BEGIN", "SELECT remain FROM stock WHERE id = 1 FOR UPDATE",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "UPDATE stock SET remain = 499 WHERE id = 1", "COMMIT"},
    .position = 40,
    .style = ChartStyle{"#0072b2", 7},
    .settings = {.uses = {SettingId::first, SettingId::write}},
    .create = stateless(attempt),
});

}  // namespace
}  // namespace stockbench
