#pragma once

#include "model/observed.h"
#include "servers/servers.h"
#include "shop/strategy.h"

namespace stockbench {

// For a strategy's `check`: throws InputError if its set-up would insert more rows than the limit.
void require_few_rows(std::string_view what, int64_t rows);

// Puts the opening stock in place before a run and reads what is there after it, in the parent process.
// A strategy that keeps the stock its own way overrides `add_stock` and `remaining`.
class Stockroom {
 public:
  Stockroom(Shop& shop, Servers& servers) : shop_(shop), servers_(servers) {}
  virtual ~Stockroom() = default;

  // Empties the workspace, sets it up for the strategy, and checks that the opening stock reads back.
  static std::unique_ptr<Stockroom> open(const StrategyInfo& strategy, Shop& shop, Servers& servers);

  virtual Observed read_back(int64_t requests);

 protected:
  virtual void set_up(const StrategyInfo& strategy);
  // After the stock and order tables exist.
  virtual void add_stock() {}
  virtual std::vector<int64_t> remaining() { return by_product("SELECT id, remain FROM " + shop_.stock); }

  // Inserts `count` rows, given as "(1, 2)".
  void fill(const std::string& table, int64_t count, const std::function<std::string(int64_t)>& row);
  // From a query of (product, units). A product with no row has none.
  std::vector<int64_t> by_product(const std::string& query);

  const Shop& shop() const { return shop_; }
  const Settings& settings() const { return shop_.settings; }
  Servers& servers() const { return servers_; }
  MysqlConnection& admin() const { return servers_.mysql().connection(); }

 private:
  std::vector<bool> which_orders_exist(int64_t requests, int64_t& rows);

  Shop& shop_;
  Servers& servers_;
};

template <class T>
std::unique_ptr<Stockroom> make_stockroom(Shop& shop, Servers& servers) {
  return std::make_unique<T>(shop, servers);
}

Shop make_shop(const Settings& settings, std::shared_ptr<const Service> service, Servers& servers);

}  // namespace stockbench
