#include "service/service_stockroom.h"

#include <numeric>

#include "base/interrupt.h"
#include "service/endpoint.h"

namespace stockbench {

ServiceStockroom::ServiceStockroom(Shop& shop, Servers& servers) : Stockroom(shop, servers), service_(*shop.service) {}

// A session of its own, so that whatever the statements set or leave open ends with them.
std::unique_ptr<MysqlConnection> ServiceStockroom::open_session() const {
  return servers().mysql().open_session(servers().mysql().address().database, 60s);
}

std::vector<SqlResult> ServiceStockroom::run(MysqlConnection& session, const char* key,
                                             const std::vector<std::string>& statements) {
  std::vector<SqlResult> results;
  try {
    for (const std::string& statement : service_statements(statements, settings())) {
      throw_if_interrupted();
      results.push_back(session.run_described(statement));
    }
  } catch (const StoreError& error) {
    throw Error(error.kind() == StoreError::Kind::statement ? ExitStatus::bad_input : ExitStatus::environment,
                fmt::format("in [service], {}: {}", key, error.what()));
  }
  return results;
}

std::vector<int64_t> ServiceStockroom::first_column(MysqlConnection& session, const char* key, const std::string& query,
                                                    bool one_row_each) {
  std::vector<int64_t> numbers;
  for (const SqlResult& result : run(session, key, {query})) {
    if (one_row_each && result.rows() != 1)
      throw InputError("in [service], {} must return one row, not {}", key, result.rows());
    for (size_t row = 0; row < result.rows(); ++row) {
      const auto number = to_integer(result.text(row));
      if (!number)
        throw InputError("in [service], {} must return whole numbers, not '{}'", key, shortened(result.text(row), 40));
      numbers.push_back(*number);
    }
  }
  return numbers;
}

void ServiceStockroom::set_up(const StrategyInfo& /*strategy*/) {
  Endpoint(service_).require_reachable();
  run(*open_session(), "reset", service_.reset);
  if (const int64_t rows = read_back(0).order_rows.value_or(0); rows > 0) {
    throw InputError("in [service], reset leaves {} in place, which the audit would blame on the run",
                     counted(rows, "order"));
  }
}

std::vector<int64_t> ServiceStockroom::remaining() { return remaining(*open_session()); }

std::vector<int64_t> ServiceStockroom::remaining(MysqlConnection& session) {
  std::vector<int64_t> units = first_column(session, "remaining", service_.remaining, true);
  if (std::ssize(units) != settings().products)
    throw InputError("in [service], remaining needs {{{{product}}}} when there are several");
  return units;
}

Observed ServiceStockroom::read_back(int64_t /*requests*/) {
  // The service may still commit a request that got no answer, so all the queries must see one moment.
  const auto session = open_session();
  session->run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
  Observed state{remaining(*session)};
  if (!service_.list_buyers.empty()) {
    state.buyers = first_column(*session, "list_buyers", service_.list_buyers, false);
    state.order_rows = std::ssize(*state.buyers);
  }
  if (!service_.count_orders.empty()) {
    const std::vector<int64_t> counts = first_column(*session, "count_orders", service_.count_orders, true);
    const int64_t rows = std::accumulate(counts.begin(), counts.end(), int64_t{0});
    if (state.order_rows.value_or(rows) != rows) state.buyers.reset();  // a list of distinct users is not one per order
    state.order_rows = rows;
  }
  return state;
}

}  // namespace stockbench
