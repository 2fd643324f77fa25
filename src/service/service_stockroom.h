#pragma once

#include "shop/stockroom.h"

namespace stockbench {

// The tables are the user's, so it sends the scenario's own statements there and nothing else.
class ServiceStockroom : public Stockroom {
 public:
  ServiceStockroom(Shop& shop, Servers& servers);

  Observed read_back(int64_t requests) override;

 private:
  void set_up(const StrategyInfo& strategy) override;
  std::vector<int64_t> remaining() override;
  std::vector<int64_t> remaining(MysqlConnection& session);
  std::unique_ptr<MysqlConnection> open_session() const;
  // Runs one key's statements. A mistake in them throws InputError.
  std::vector<SqlResult> run(MysqlConnection& session, const char* key, const std::vector<std::string>& statements);
  std::vector<int64_t> first_column(MysqlConnection& session, const char* key, const std::string& query,
                                    bool one_row_each);

  const Service& service_;
};

}  // namespace stockbench
