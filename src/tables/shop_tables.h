#pragma once

#include <functional>

#include "model/observed.h"
#include "servers/servers.h"
#include "workload/run_context.h"

namespace stockbench {

inline std::string stock_table(const RunContext& run) { return run.table("stock"); }
inline std::string orders_table(const RunContext& run) { return run.table("orders"); }

// The tables `stock` and `orders`, which built-in strategies and scripts both start with. For the parent process.
class ShopTables {
 public:
  ShopTables(const RunContext& run, Servers& servers) : run_(run), servers_(servers) {}

  // With the opening stock. `extra_stock_columns` may be empty.
  void create(const std::string& extra_stock_columns);
  std::vector<int64_t> remaining() { return by_product("SELECT id, remain FROM " + stock_table(run_)); }
  // Fills in which requests have an order row, unless the setting `orders` is off.
  void read_order_ids(int64_t requests, Observed& observed);
  // Fills in what those rows say.
  void read_order_contents(int64_t requests, Observed& observed);

  // Inserts `count` rows, given as "(1, 2)".
  void fill(const std::string& table, int64_t count, const std::function<std::string(int64_t)>& row);
  // From a query of (product, units). A product with no row has none.
  std::vector<int64_t> by_product(const std::string& query);

 private:
  MysqlConnection& admin() { return servers_.mysql().connection(); }
  std::string orders_definition() const;

  const RunContext& run_;
  Servers& servers_;
};

}  // namespace stockbench
