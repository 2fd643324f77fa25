#pragma once

#include "lua/backstage.h"
#include "shop/stockroom.h"

namespace stockbench {

// Runs a script's setup() and remaining(), and reads back the order rows that it wrote.
class LuaStockroom : public Stockroom {
 public:
  LuaStockroom(std::shared_ptr<const CompiledScript> compiled, Shop& shop, Servers& servers)
      : Stockroom(shop, servers), compiled_(std::move(compiled)) {}

 private:
  void backstage(const std::function<void(Script&)>& use) {
    Backstage host(shop(), settings().timeout);
    Script script(*compiled_, host, static_cast<uint64_t>(settings().seed));
    host.connect(servers());
    use(script);
    admin().run("COMMIT");  // a transaction left open would hold its locks through the race
  }

  void add_stock() override {
    backstage([](Script& script) { script.setup(); });
  }

  FinalState read_back(int64_t requests) override {
    constexpr int64_t kRowsPerRead = 100'000;
    FinalState state = Stockroom::read_back(requests);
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

  std::vector<int64_t> remaining() override {
    std::vector<int64_t> units;
    backstage([&](Script& script) {
      for (ProductId product = 1; script.defines("remaining") && product <= settings().products; ++product) {
        units.push_back(script.remaining(product));
      }
    });
    return units.empty() ? Stockroom::remaining() : units;
  }

  std::shared_ptr<const CompiledScript> compiled_;
};

}  // namespace stockbench
