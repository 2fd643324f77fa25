// One row per unit; a buyer locks the first free ones and deletes them. Each starts at a random unit, which gives
// as many buckets as there are units, so nobody has to skip the others' locked and deleted rows.
#include "workloads/stock/purchase.h"
#include "workloads/stock/stock_fixture.h"

namespace stockbench {
namespace {

class UnitPurchase : public Purchase {
 public:
  explicit UnitPurchase(Buyer& buyer) : Purchase(buyer), table_(run_context().table("units")) {}

  Outcome buy() {
    if (fails_precheck()) return Outcome::sold_out;
    while (true) {
      const Outcome outcome = transact();
      if (outcome != Outcome::pending) return outcome;
      // Too few rows may mean busy. Only a snapshot, which shows locked units too, can say "sold out".
      const SqlResult busy = snapshot(short_of_);
      if (std::cmp_less(busy.rows(), quantity())) return Outcome::sold_out;
      // One unit at a time, holding nothing: a range scan keeps the locks that it waited for, and so can deadlock.
      for (size_t row = 0; !first_try_ && row < busy.rows(); ++row) {
        buyer().sql().query_locking(fmt::format("SELECT id FROM {} WHERE product_id = {} AND id = {} FOR UPDATE",
                                                table_, short_of_, busy.text(row)));
      }
      first_try_ = false;
    }
  }

 private:
  std::string units_from(ProductId wanted, int64_t first) const {
    return fmt::format("SELECT id FROM {} WHERE product_id = {} AND id >= {} ORDER BY id LIMIT {}", table_, wanted,
                       first, quantity());
  }

  SqlResult snapshot(ProductId wanted) { return query_committed(units_from(wanted, 0)); }
  int64_t peek(ProductId wanted) override { return static_cast<int64_t>(snapshot(wanted).rows()); }

  std::optional<int64_t> read(size_t /*item*/) override { return std::nullopt; }

  Refusal write(size_t item) override {
    if (cancelling()) return restock(item);
    buyer().attempt().spend_work();
    Random random(static_cast<uint64_t>(settings().seed), ~buyer().request().id);
    const int64_t first = first_try_ ? random.below(settings().stock + 1) : 0;
    const SqlResult units = buyer().sql().query_locking(units_from(product(item), first) + " FOR UPDATE SKIP LOCKED");
    if (std::cmp_less(units.rows(), quantity())) {
      short_of_ = product(item);
      return Outcome::pending;
    }
    // One DELETE of several ids may be planned as a scan, which would wait on other buyers' units.
    for (size_t row = 0; row < units.rows(); ++row) {
      buyer().sql().write(
          fmt::format("DELETE FROM {} WHERE product_id = {} AND id = {}", table_, product(item), units.text(row)));
    }
    return {};
  }

  Refusal restock(size_t item) {
    std::string rows;
    for (int64_t unit = 0; unit < quantity(); ++unit) {
      const int64_t id = settings().stock + buyer().request().id * quantity() + unit;
      rows += fmt::format("{}({}, {})", unit == 0 ? "" : ", ", product(item), id);
    }
    buyer().sql().write(fmt::format("INSERT INTO {} VALUES {}", table_, rows));
    return {};
  }

  std::string table_;
  bool first_try_ = true;
  ProductId short_of_ = 0;
};

class UnitFixture : public StockFixture {
 public:
  using StockFixture::StockFixture;

 private:
  void add_stock() override {
    const int64_t stock = settings().stock;
    const std::string table =
        servers().workspace().create_table("units", "product_id INT, id BIGINT, PRIMARY KEY (product_id, id)");
    tables().fill(table, settings().products * stock,
                  [&](int64_t row) { return fmt::format("({},{})", row / stock + 1, row % stock + 1); });
  }

  std::vector<int64_t> remaining() override {
    return tables().by_product("SELECT product_id, COUNT(*) FROM " + run().table("units") + " GROUP BY product_id");
  }
};

Outcome attempt(Buyer& buyer) { return UnitPurchase(buyer).buy(); }

void check(const Settings& settings) { require_few_rows("products times stock", settings.products * settings.stock); }

const Registration kSkipLocked({
    .name = "skip-locked",
    .summary = "one row per unit: FOR UPDATE SKIP LOCKED",
    .guarantee = "Correct on any number of instances. It runs at READ COMMITTED, where no gap lock blocks a restock.",
    .protocol = {"BEGIN",
                 "SELECT id FROM units WHERE product_id = 1 AND id >= 271 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED",
                 "DELETE FROM units WHERE product_id = 1 AND id = 271",
                 "INSERT INTO orders (id, user_id, product_id, quantity) VALUES (1, 1, 1, 1)", "COMMIT"},
    .position = 140,
    .style = ChartStyle{"#225522", 13},
    .settings = {.uses = {SettingId::first},
                 .defaults = {{SettingId::first, "update"}, {SettingId::isolation, "read-committed"}}},
    .create = stateless(attempt),
    .branches_on_ids = true,
    .fixture = make_fixture<UnitFixture>,
    .check = check,
});

}  // namespace
}  // namespace stockbench
