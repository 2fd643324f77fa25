// Read the stock, then write it back. This is the control: if it survives, the run had too little contention.
#include "workloads/stock/purchase.h"

namespace stockbench {
namespace {

Outcome attempt(Buyer& buyer) { return Purchase(buyer).run(); }

const Registration kNone({
    .name = "none",
    .summary = "no guard: read, then write (the control)",
    .guarantee = "None. Two buyers read the same stock, and one write overwrites the other.",
    .protocol = {"BEGIN", "SELECT remain FROM stock WHERE id = 1",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)",
                 "UPDATE stock SET remain = 499 WHERE id = 1", "COMMIT"},
    .position = 10,
    .expect = Verdict::violated,
    .is_control = true,
    .style = ChartStyle{"#777777", 5},
    .settings = {.uses = {SettingId::first, SettingId::write}},
    .create = stateless(attempt),
});

}  // namespace
}  // namespace stockbench
