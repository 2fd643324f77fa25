#include "lua/lua_stockroom.h"

namespace stockbench {

LuaStockroom::LuaStockroom(std::shared_ptr<const CompiledScript> compiled, Shop& shop, Servers& servers)
    : Stockroom(shop, servers), compiled_(std::move(compiled)), redis_guard_(shop.redis, shop.name_prefix) {
  shop.sql_guard = std::make_shared<SqlGuard>(admin(), shop.mysql.database, compiled_->source);
}

void LuaStockroom::add_stock() {
  SetupHost host(shop(), settings().timeout);
  Script script(*compiled_, host, static_cast<uint64_t>(settings().seed));
  if (!script.defines("setup")) return;
  // On a session of its own, so that its variables, locks and temporary tables end with it.
  auto session = servers().mysql().open_session(shop().mysql.database);
  host.connect(servers(), *session, redis_guard_);
  script.setup();
  session->run("COMMIT");
  session.reset();
  servers().mysql().wait_for_sessions_to_end();
}

Observed LuaStockroom::read_back(int64_t requests) {
  constexpr int64_t kRowsPerRead = 100'000;
  Observed state = Stockroom::read_back(requests);
  for (int64_t first = 1; settings().orders && first <= requests; first += kRowsPerRead) {
    const SqlResult rows =
        admin().run(fmt::format("SELECT id, user_id, product_id, quantity FROM {} WHERE id >= {} AND id < {}",
                                shop().orders, first, first + kRowsPerRead));
    for (size_t row = 0; row < rows.rows(); ++row) {
      state.contents.push_back({rows.number(row, 0), rows.number(row, 1), rows.number(row, 2), rows.number(row, 3)});
    }
  }
  return state;
}

std::vector<int64_t> LuaStockroom::remaining() {
  SetupHost host(shop(), settings().timeout);
  Script script(*compiled_, host, static_cast<uint64_t>(settings().seed));
  if (!script.defines("remaining")) return Stockroom::remaining();
  host.connect(servers(), admin(), redis_guard_);
  std::vector<int64_t> units;
  for (ProductId product = 1; product <= settings().products; ++product) units.push_back(script.remaining(product));
  admin().run("COMMIT");  // a transaction left open would hold its locks through the race
  admin().pin_session_variables();
  return units;
}

}  // namespace stockbench
