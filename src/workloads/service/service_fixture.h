#pragma once

#include "scenario/service.h"
#include "servers/servers.h"
#include "workload/workload.h"

namespace stockbench {

// The tables are the user's, so it sends the scenario's own statements there and nothing else.
class ServiceFixture : public Fixture {
 public:
  // Runs the reset.
  ServiceFixture(const Service& service, const Settings& settings, Servers& servers);

  std::unique_ptr<Application> start(Instance& instance) override;
  std::vector<int64_t> remaining() override { return remaining(*open_session()); }
  Observed observe(int64_t /*requests*/) override { return read_tables(); }

 private:
  // One key of the [service] table.
  struct Query {
    const char* key;
    const std::string& text;
  };

  std::unique_ptr<MysqlConnection> open_session() const;
  // A mistake in the statements throws InputError.
  std::vector<SqlResult> run(MysqlConnection& session, const char* key,
                             const std::vector<std::string>& statements) const;
  // Of every row, for each product that the query names.
  std::vector<int64_t> first_column(MysqlConnection& session, const Query& query) const;
  // The same, where each run of the query must give one row.
  std::vector<int64_t> single_values(MysqlConnection& session, const Query& query) const;
  std::vector<int64_t> remaining(MysqlConnection& session) const;
  Observed read_tables() const;

  const Service& service_;
  const Settings& settings_;
  Servers& servers_;
};

}  // namespace stockbench
