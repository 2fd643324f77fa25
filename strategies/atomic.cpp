// No read: the UPDATE checks and takes in one step, and its row count is the answer.
#include "workloads/stock/purchase.h"

namespace stockbench {
namespace {

class GuardedUpdate : public Purchase {
 public:
  using Purchase::Purchase;

 private:
  std::optional<int64_t> read(size_t /*item*/) override { return std::nullopt; }

  Refusal write(size_t item) override {
    const std::string enough = cancelling() ? "" : " AND remain >= " + std::to_string(quantity());
    return update(item, "", enough) ? Refusal() : Outcome::sold_out;
  }
};

Outcome attempt(Buyer& buyer) { return GuardedUpdate(buyer).run(); }

const Registration kAtomic({
    .name = "atomic",
    .summary = "one guarded UPDATE ... WHERE remain >= n",
    .guarantee = "Correct on any number of instances. With a foreign key, the UPDATE must come before the INSERT.",
    .protocol = {"BEGIN", "UPDATE stock SET remain = remain - 1 WHERE id = 1 AND remain >= 1",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)", "COMMIT"},
    .position = 110,
    .style = ChartStyle{"#009e73", 5},
    .settings = {.uses = {SettingId::first}, .defaults = {{SettingId::first, "update"}}},
    .create = stateless(attempt),
});

}  // namespace
}  // namespace stockbench
