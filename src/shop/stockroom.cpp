#include "shop/stockroom.h"

#include "base/interrupt.h"
#include "base/text.h"

namespace stockbench {
namespace {

// Each statement stays far below the admin connection's timeout and max_allowed_packet.
constexpr int64_t kRowsPerInsert = 10'000;
constexpr int64_t kOrdersPerRead = 100'000;
constexpr int64_t kMaxSetUpRows = 10'000'000;

std::string orders_definition(const Shop& shop) {
  std::string definition = "id INT PRIMARY KEY, user_id INT NOT NULL, product_id INT NOT NULL, quantity INT NOT NULL";
  if (shop.settings.per_user > 0) {
    definition += ", claim INT NOT NULL DEFAULT 1, ";
    definition += shop.settings.unique_key ? "UNIQUE KEY (user_id, claim)" : "KEY (user_id, claim)";
  }
  if (shop.settings.foreign_key) definition += fmt::format(", FOREIGN KEY (product_id) REFERENCES {} (id)", shop.stock);
  return definition;
}

}  // namespace

void require_few_rows(std::string_view what, int64_t rows) {
  if (rows <= kMaxSetUpRows) return;
  throw InputError("{} is {} rows, past the limit of {}", what, with_commas(rows), with_commas(kMaxSetUpRows));
}

Shop make_shop(const Settings& settings, std::shared_ptr<const Service> service, Servers& servers) {
  Shop shop;
  shop.settings = settings;
  shop.mysql = servers.workspace().address();
  if (servers.has_redis()) shop.redis = servers.redis().address();
  shop.table_prefix = servers.workspace().table_prefix();
  shop.name_prefix = servers.name() + ":";
  shop.stock = shop.table("stock");
  shop.orders = shop.table("orders");
  shop.service = std::move(service);
  return shop;
}

std::unique_ptr<Stockroom> Stockroom::open(const StrategyInfo& strategy, Shop& shop, Servers& servers) {
  servers.empty_workspaces();
  auto stockroom = strategy.stockroom ? strategy.stockroom(shop, servers) : make_stockroom<Stockroom>(shop, servers);
  stockroom->set_up(strategy);
  shop.foreign_keys = servers.workspace().foreign_keys();
  // Without this, a set-up and a reading that disagree would be blamed on the race.
  const std::vector<int64_t> opening = stockroom->remaining();
  for (size_t product = 0; product < opening.size(); ++product) {
    if (opening[product] == shop.settings.stock) continue;
    if (const std::string cause = servers.interference(); !cause.empty()) throw EnvironmentError("{}", cause);
    throw InputError(
        "{}: before any sale, product {} has {} remaining, but stock is {}; its set-up must put the "
        "opening stock in place",
        strategy.name, product + 1, opening[product], shop.settings.stock);
  }
  return stockroom;
}

void Stockroom::set_up(const StrategyInfo& strategy) {
  const std::string extra = strategy.stock_columns.empty() ? "" : ", " + strategy.stock_columns;
  servers_.workspace().create_table("stock", "id INT PRIMARY KEY, remain BIGINT NOT NULL" + extra);
  fill(shop_.stock + " (id, remain)", settings().products,
       [&](int64_t row) { return fmt::format("({},{})", row + 1, settings().stock); });
  if (settings().orders) servers_.workspace().create_table("orders", orders_definition(shop_));
  add_stock();
}

void Stockroom::fill(const std::string& table, int64_t count, const std::function<std::string(int64_t)>& row) {
  for (int64_t first = 0; first < count; first += kRowsPerInsert) {
    throw_if_interrupted();
    std::string statement = "INSERT INTO " + table + " VALUES ";
    for (int64_t index = first; index < std::min(count, first + kRowsPerInsert); ++index) statement += row(index) + ",";
    statement.pop_back();
    admin().run(statement);
  }
}

std::vector<int64_t> Stockroom::by_product(const std::string& query) {
  const SqlResult rows = admin().run(query);
  std::vector<int64_t> units(static_cast<size_t>(settings().products));
  for (size_t row = 0; row < rows.rows(); ++row) {
    const auto product = static_cast<size_t>(rows.number(row, 0) - 1);
    if (product < units.size()) units[product] = rows.number(row, 1);
  }
  return units;
}

// Counting a range is ten times cheaper than fetching it, and most ranges are full or empty.
std::vector<bool> Stockroom::which_orders_exist(int64_t requests, int64_t& rows) {
  std::vector<bool> exists(static_cast<size_t>(requests));
  for (int64_t first = 1; first <= requests; first += kOrdersPerRead) {
    throw_if_interrupted();
    const int64_t last = std::min(requests, first + kOrdersPerRead - 1);
    const std::string range = fmt::format("FROM {} WHERE id BETWEEN {} AND {}", shop_.orders, first, last);
    const int64_t count = admin().run("SELECT COUNT(*) " + range).number();
    rows += count;
    if (count == last - first + 1) {
      std::fill(exists.begin() + first - 1, exists.begin() + last, true);
    } else if (count > 0) {
      const SqlResult ids = admin().run("SELECT id " + range);
      for (size_t row = 0; row < ids.rows(); ++row) exists[static_cast<size_t>(ids.number(row) - 1)] = true;
    }
  }
  return exists;
}

Observed Stockroom::read_back(int64_t requests) {
  Observed state{remaining()};
  if (!settings().orders) return state;
  int64_t rows =
      admin().run(fmt::format("SELECT COUNT(*) FROM {} WHERE id < 1 OR id > {}", shop_.orders, requests)).number();
  state.has_order = which_orders_exist(requests, rows);
  state.order_rows = rows;
  return state;
}

}  // namespace stockbench
