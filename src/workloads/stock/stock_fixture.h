#pragma once

#include "tables/shop_tables.h"
#include "workloads/stock/strategy.h"

namespace stockbench {

// For a strategy's `check`: throws InputError if its set-up would insert more rows than the limit.
void require_few_rows(std::string_view what, int64_t rows);

// A built-in strategy's data. One that keeps the stock its own way overrides `add_stock` and `remaining`.
class StockFixture : public Fixture {
 public:
  StockFixture(const RunContext& run, Servers& servers) : run_(run), servers_(servers), tables_(run, servers) {}

  void set_up(const StrategyInfo& strategy);

  std::unique_ptr<Application> start(Instance& instance) override;
  std::vector<int64_t> remaining() override { return tables_.remaining(); }
  Observed observe(int64_t requests) override;

 protected:
  // After the stock and order tables exist.
  virtual void add_stock() {}

  const RunContext& run() const { return run_; }
  const Settings& settings() const { return run_.settings; }
  Servers& servers() const { return servers_; }
  ShopTables& tables() { return tables_; }

 private:
  const RunContext& run_;
  Servers& servers_;
  ShopTables tables_;
  StrategyFactory create_strategy_;
};

template <class T>
std::unique_ptr<StockFixture> make_fixture(const RunContext& run, Servers& servers) {
  return std::make_unique<T>(run, servers);
}

}  // namespace stockbench
