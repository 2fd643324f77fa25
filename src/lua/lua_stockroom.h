#pragma once

#include "lua/setup_host.h"
#include "shop/stockroom.h"

namespace stockbench {

// Runs a script's setup() and remaining(), and reads back the order rows that it wrote.
class LuaStockroom : public Stockroom {
 public:
  LuaStockroom(std::shared_ptr<const CompiledScript> compiled, Shop& shop, Servers& servers);

 private:
  void add_stock() override;
  Observed read_back(int64_t requests) override;
  std::vector<int64_t> remaining() override;

  std::shared_ptr<const CompiledScript> compiled_;
  RedisGuard redis_guard_;
};

}  // namespace stockbench
