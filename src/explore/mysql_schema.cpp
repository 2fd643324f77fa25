#include "explore/mysql_schema.h"

#include "base/text.h"
#include "store/sql_statement.h"
#include "store/sql_text.h"

namespace stockbench {
namespace {

using Table = MysqlSchema::Table;

std::string about_table(const Table& table) {
  return " WHERE table_schema = DATABASE() AND table_name = " + sql_literal(table.name);
}

void read_engine(MysqlConnection& admin, Table& table) {
  const SqlResult found = admin.run("SELECT engine, table_type FROM information_schema.tables" + about_table(table));
  table.is_sequence = found.text(0, 1) == "SEQUENCE";
  table.is_innodb = found.text(0, 0) == "InnoDB" && !table.is_sequence;
}

// Returns the columns that hold a whole number which a statement must give.
std::set<std::string> read_columns(MysqlConnection& admin, Table& table) {
  const SqlResult rows = admin.run(
      "SELECT column_name, data_type, CONCAT_WS(' ', column_default, extra), COALESCE(generation_expression, '') "
      "FROM information_schema.columns" +
      about_table(table) + " ORDER BY ordinal_position");
  std::set<std::string> plain_integers;
  for (size_t row = 0; row < rows.rows(); ++row) {
    const std::string name = lowered(rows.text(row, 0));
    const std::string traits = rows.text(row, 2);
    const SqlStatement words(traits);
    table.columns.push_back(name);
    if (rows.text(row, 3).empty()) table.stored_columns.push_back(rows.text(row, 0));
    table.stamps_time |= words.reads_clock();
    const bool is_integer = is_among(rows.text(row, 1), {"tinyint", "smallint", "mediumint", "int", "bigint"});
    const bool is_implicit = words.has_unqualified("auto_increment") || words.has_unqualified("invisible");
    if (is_integer && !is_implicit) plain_integers.insert(name);
  }
  return plain_integers;
}

void read_triggers(MysqlConnection& admin, Table& table) {
  const SqlResult rows = admin.run(
      fmt::format("SELECT trigger_name, action_statement, event_manipulation FROM information_schema.triggers WHERE "
                  "event_object_schema = DATABASE() AND event_object_table = {} ORDER BY action_order",
                  sql_literal(table.name)));
  for (size_t row = 0; row < rows.rows(); ++row) {
    table.triggers.push_back({rows.text(row, 0), rows.text(row, 1), rows.text(row, 2) == "INSERT"});
  }
}

void read_row_key(MysqlConnection& admin, const std::set<std::string>& plain_integers, Table& table) {
  if (table.stamps_time || !table.triggers.empty() || !table.related.empty()) return;
  const SqlResult parts =
      admin.run("SELECT index_name, column_name FROM information_schema.statistics" + about_table(table));
  std::vector<std::string> key;
  for (size_t row = 0; row < parts.rows(); ++row) {
    key.push_back(lowered(parts.text(row, 1)));
    if (parts.text(row, 0) != "PRIMARY" || !plain_integers.contains(key.back())) return;
  }
  table.row_key = key;
}

}  // namespace

MysqlSchema::MysqlSchema(Servers& servers, bool has_own_schema) {
  MysqlConnection& admin = servers.mysql().connection();
  // Two names can differ in letter case alone. The second then gets a key that no statement can name, and the first is
  // marked as a table whose statements the search cannot follow.
  for (const std::string& name : servers.workspace().tables()) {
    const bool is_twin = tables.contains(lowered(name));
    Table& table = tables[is_twin ? "\n" + name : lowered(name)] = Table{name};
    read_engine(admin, table);
    if (is_twin) tables.at(lowered(name)).is_innodb = false;
  }
  for (const auto& [child, parent] : servers.workspace().foreign_keys()) {
    if (!tables.contains(lowered(parent))) continue;
    tables.at(lowered(child)).related.insert(lowered(parent));
    tables.at(lowered(parent)).related.insert(lowered(child));
  }
  for (auto& [key, table] : tables) {
    read_triggers(admin, table);
    read_row_key(admin, read_columns(admin, table), table);
  }
  if (!has_own_schema) return;

  const SqlResult objects = admin.run(
      "SELECT table_name, view_definition, 'view' FROM information_schema.views WHERE table_schema = DATABASE() UNION "
      "ALL "
      "SELECT routine_name, routine_definition, 'routine' FROM information_schema.routines WHERE routine_schema = "
      "DATABASE()");
  for (size_t row = 0; row < objects.rows(); ++row) {
    bodies.emplace(lowered(objects.text(row, 0)), objects.text(row, 1));
    if (objects.text(row, 2) == "routine") routines.insert(lowered(objects.text(row, 0)));
  }
  const SqlResult events = admin.run(
      "SELECT event_name FROM information_schema.events WHERE event_schema = DATABASE() AND status = 'ENABLED'");
  if (events.rows() > 0) enabled_event = events.text();
}

}  // namespace stockbench
