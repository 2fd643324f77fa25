// The stock is split over several rows, so that buyers lock different ones. An UPDATE that matches nothing can
// still keep its row lock, so a buyer that misses rolls back before it looks elsewhere.
#include "workloads/stock/purchase.h"
#include "workloads/stock/stock_fixture.h"

namespace stockbench {
namespace {

constexpr int kGuesses = 3;

class SlottedPurchase : public Purchase {
 public:
  explicit SlottedPurchase(Buyer& buyer)
      : Purchase(buyer),
        table_(run_context().table("slots")),
        random_(static_cast<uint64_t>(settings().seed), ~buyer.request().id) {
    for (size_t item = 0; item < items(); ++item) slots_[item] = random_.below(settings().slots);
  }

  Outcome buy() {
    if (fails_precheck()) return Outcome::sold_out;
    for (int guesses = 1;; ++guesses) {
      const Outcome outcome = transact();
      if (outcome != Outcome::pending) return outcome;
      // Only a snapshot of all the slots can say "sold out".
      for (size_t item = 0; item < items(); ++item) {
        if (peek(product(item)) < quantity()) return Outcome::sold_out;
        const bool guess = guesses < kGuesses && !able_.empty();
        slots_[item] = guess ? able_[static_cast<size_t>(random_.below(std::ssize(able_)))] : kEverySlot;
      }
    }
  }

 private:
  static constexpr int64_t kEverySlot = -1;

  std::string all_slots(ProductId wanted) const {
    return fmt::format("SELECT slot, remain FROM {} WHERE product_id = {} ORDER BY slot", table_, wanted);
  }

  static int64_t total(const SqlResult& slots) {
    int64_t units = 0;
    for (size_t row = 0; row < slots.rows(); ++row) units += slots.number(row, 1);
    return units;
  }

  int64_t peek(ProductId wanted) override {
    const SqlResult slots = query_committed(all_slots(wanted));
    able_.clear();
    for (size_t row = 0; row < slots.rows(); ++row) {
      if (slots.number(row, 1) >= quantity()) able_.push_back(slots.number(row, 0));
    }
    return total(slots);
  }

  std::optional<int64_t> read(size_t /*item*/) override { return std::nullopt; }

  bool change(size_t item, int64_t slot, int64_t units) {
    const std::string enough = cancelling() ? "" : fmt::format(" AND remain >= {}", units);
    const std::string statement =
        fmt::format("UPDATE {} SET remain = remain {} {} WHERE product_id = {} AND slot = {}{}", table_,
                    cancelling() ? '+' : '-', units, product(item), slot, enough);
    return buyer().sql().write(statement).matched > 0;
  }

  Refusal write(size_t item) override {
    if (slots_[item] != kEverySlot) return change(item, slots_[item], quantity()) ? Refusal() : Outcome::pending;
    // The last units may be scattered. Locking the slots in their order cannot deadlock.
    const SqlResult slots = buyer().sql().query_locking(all_slots(product(item)) + " FOR UPDATE");
    if (total(slots) < quantity()) return Outcome::sold_out;
    int64_t wanted = quantity();
    for (size_t row = 0; wanted > 0; ++row) {
      const int64_t units = std::min(wanted, slots.number(row, 1));
      if (units > 0) change(item, slots.number(row, 0), units);
      wanted -= units;
    }
    return {};
  }

  std::string table_;
  Random random_;
  std::array<int64_t, kMaxItems> slots_{};
  std::vector<int64_t> able_;  // the slots that could serve the last product peeked at
};

class SlotFixture : public StockFixture {
 public:
  using StockFixture::StockFixture;

 private:
  void add_stock() override {
    const int64_t slots = settings().slots;
    const std::string table = servers().workspace().create_table(
        "slots", "product_id INT, slot INT, remain BIGINT NOT NULL, PRIMARY KEY (product_id, slot)");
    tables().fill(table, settings().products * slots, [&](int64_t row) {
      return fmt::format("({},{},{})", row / slots + 1, row % slots, (settings().stock + row % slots) / slots);
    });
  }

  std::vector<int64_t> remaining() override {
    return tables().by_product("SELECT product_id, SUM(remain) FROM " + run().table("slots") + " GROUP BY product_id");
  }
};

Outcome attempt(Buyer& buyer) { return SlottedPurchase(buyer).buy(); }

void check(const Settings& settings) { require_few_rows("products times slots", settings.products * settings.slots); }

const Registration kSlotted({
    .name = "slotted",
    .summary = "the stock split over several rows",
    .guarantee =
        "Correct on any number of instances. It says sold out only when all slots together have too few units.",
    .protocol = {"BEGIN", "UPDATE slots SET remain = remain - 1 WHERE product_id = 1 AND slot = 7 AND remain >= 1",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)", "COMMIT"},
    .position = 130,
    .style = ChartStyle{"#56b4e9", 11},
    .settings = {.uses = {SettingId::first, SettingId::slots}, .defaults = {{SettingId::first, "update"}}},
    .create = stateless(attempt),
    .branches_on_ids = true,
    .fixture = make_fixture<SlotFixture>,
    .check = check,
});

}  // namespace
}  // namespace stockbench
