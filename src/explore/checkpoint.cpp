#include "explore/checkpoint.h"

#include "base/text.h"
#include "store/sql_text.h"

namespace stockbench {
namespace {

constexpr int64_t kMostRows = 10'000;

}  // namespace

Checkpoint::Checkpoint(Servers& servers) : servers_(servers) {
  for (const std::string& table : servers.workspace().tables()) tables_.push_back(saved(table));
  if (!servers.has_redis()) return;
  for (const std::string& key : servers.redis().keys()) {
    keys_.push_back({"RESTORE", key, "0", servers.redis().admin().run({"DUMP", key}).text, "REPLACE"});
  }
}

Checkpoint::Table Checkpoint::saved(const std::string& name) {
  MysqlConnection& admin = servers_.mysql().connection();
  const std::string which = fmt::format("table_schema = DATABASE() AND table_name = {}", sql_literal(name));
  const SqlResult stored = admin.run(
      "SELECT column_name FROM information_schema.columns WHERE COALESCE(generation_expression, '') = '' AND " + which);
  std::string columns;
  for (size_t row = 0; row < stored.rows(); ++row) columns += (row > 0 ? "," : "") + sql_identifier(stored.text(row));

  Table table{sql_identifier(name), "",
              admin.run("SELECT COUNT(*) FROM information_schema.statistics WHERE index_name <> 'PRIMARY' AND " + which)
                      .number() > 0};
  const SqlResult rows = admin.run(fmt::format("SELECT {} FROM {} LIMIT {}", columns, table.name, kMostRows + 1));
  if (rows.rows() > kMostRows) {
    throw InputError("explore puts every table back before each schedule, so one may hold at most {} rows",
                     with_commas(kMostRows));
  }
  std::vector<std::string> tuples;
  for (size_t row = 0; row < rows.rows(); ++row) {
    std::vector<std::string> values;
    for (const auto& cell : std::span(rows.cells).subspan(row * rows.width, rows.width))
      values.push_back(cell ? sql_literal(*cell) : "NULL");
    tuples.push_back(fmt::format("({})", fmt::join(values, ",")));
  }
  if (!tuples.empty())
    table.insert = fmt::format("INSERT INTO {} ({}) VALUES {}", table.name, columns, fmt::join(tuples, ","));
  return table;
}

void Checkpoint::restore(Restore how) {
  MysqlConnection& admin = servers_.mysql().connection();
  admin.run("SET foreign_key_checks = 0");
  for (const Table& table : tables_) {
    if (how == Restore::quick && !table.has_secondary_index) continue;
    admin.run("TRUNCATE TABLE " + table.name);
  }
  admin.run("BEGIN");
  for (const Table& table : tables_) {
    admin.run("DELETE FROM " + table.name);
    if (!table.insert.empty()) admin.run(table.insert);
  }
  admin.run("COMMIT");
  if (!servers_.has_redis()) return;
  servers_.redis().delete_keys();
  for (const RedisCommand& restore : keys_) servers_.redis().admin().run(restore);
}

}  // namespace stockbench
