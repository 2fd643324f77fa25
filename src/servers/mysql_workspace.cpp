#include "servers/mysql_workspace.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>
#include <thread>

#include "base/text.h"
#include "store/sql_text.h"

namespace stockbench {
namespace {

constexpr Nanos kAdminPatience = 15s;
constexpr std::string_view kMarkerComment = "created by stockbench as ";

struct Claim {
  std::string schema;
  std::string name;

  std::string qualified(const std::string& table) const { return sql_identifier(schema) + "." + sql_identifier(table); }
  std::string marker() const { return qualified(name + "_owner"); }
  std::string comment() const { return fmt::format("{}{}.{}", kMarkerComment, schema, name); }
};

std::vector<std::string> claimed_tables(MysqlConnection& admin, const Claim& claim) {
  const SqlResult entered = admin.run("SELECT name FROM " + claim.marker());
  std::vector<std::string> tables;
  for (size_t row = 0; row < entered.rows(); ++row) tables.push_back(entered.text(row));
  return tables;
}

void drop_claimed_tables(MysqlConnection& admin, const Claim& claim) {
  admin.run("SET foreign_key_checks = 0");
  for (const std::string& table : claimed_tables(admin, claim))
    admin.run("DROP TABLE IF EXISTS " + claim.qualified(table));
  admin.run("SET foreign_key_checks = 1");
  admin.run("DELETE FROM " + claim.marker() + " WHERE name > ''");
}

void release(MysqlConnection& admin, const Claim& claim) {
  drop_claimed_tables(admin, claim);
  admin.run("DROP TABLE " + claim.marker());
  const std::string others = "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = ";
  if (claim.schema == claim.name && admin.run(others + sql_literal(claim.schema)).number() == 0) {
    admin.run("DROP DATABASE " + sql_identifier(claim.schema));
  }
}

}  // namespace

MysqlWorkspace::MysqlWorkspace(Address address, std::string name)
    : server_(with_tls_settled(std::move(address))), name_(std::move(name)) {
  reconnect();
  const SqlResult found = admin_->run(
      "SHOW GLOBAL VARIABLES WHERE variable_name IN ('version', 'innodb_flush_log_at_trx_commit', "
      "'innodb_flush_method', "
      "'log_bin', 'sync_binlog', 'innodb_log_writer_threads', 'innodb_buffer_pool_size', 'innodb_deadlock_detect', "
      "'innodb_snapshot_isolation', 'performance_schema')");
  for (size_t row = 0; row < found.rows(); ++row) variables_[found.text(row, 0)] = found.text(row, 1);
}

MysqlWorkspace::~MysqlWorkspace() {
  if (!claimed_ || (!admin_->broken() && succeeds([&] { release(*admin_, {address().database, name_}); }))) return;
  if (server_.host.empty()) return;  // a private server's files go anyway
  spdlog::warn("could not remove {} from MySQL at {}; `stockbench clean --mysql URL` will", name_, server_.where());
}

Address MysqlWorkspace::address() const {
  Address address = server_;
  if (address.database.empty()) address.database = name_;
  return address;
}

void MysqlWorkspace::reconnect() {
  admin_ = std::make_unique<MysqlConnection>(claimed_ ? address() : server_, kAdminPatience);
  admin_->run("SET autocommit = 1");
  admin_->run(fmt::format("SELECT GET_LOCK('{}', 0)", name_));
}

void MysqlWorkspace::claim() {
  const Claim claim{address().database, name_};
  if (server_.database.empty()) {
    if (!admin_->run_if_allowed("CREATE DATABASE " + name_)) {
      throw EnvironmentError(
          "the MySQL account '{}' may not create a schema; end the URL with /DATABASE, one that it "
          "may create tables in",
          server_.user);
    }
    admin_->run("USE " + name_);
  }
  admin_->run(fmt::format("CREATE TABLE {} (name VARCHAR(64) PRIMARY KEY) ENGINE = InnoDB COMMENT = {}", claim.marker(),
                          sql_literal(claim.comment())));
  claimed_ = true;
}

std::string MysqlWorkspace::enter_table(const std::string& name) {
  if (!claimed_) claim();
  std::string table = table_prefix() + name;
  admin_->run(fmt::format("REPLACE INTO {}_owner VALUES ({})", name_, sql_literal(table)));
  if (std::ranges::count(tables_, table) == 0) tables_.push_back(table);
  return table;
}

std::string MysqlWorkspace::create_table(const std::string& name, const std::string& definition) {
  std::string table = enter_table(name);
  admin_->run(fmt::format("CREATE TABLE {} ({}) ENGINE = InnoDB", sql_identifier(table), definition));
  return table;
}

void MysqlWorkspace::drop_tables() {
  if (claimed_) drop_claimed_tables(*admin_, {address().database, name_});
  tables_.clear();
}

std::multimap<std::string, std::string> MysqlWorkspace::foreign_keys() {
  std::multimap<std::string, std::string> parents;
  for (const std::string& table : tables_) {
    const SqlResult keys = admin_->run(
        fmt::format("SELECT referenced_table_name FROM information_schema.key_column_usage WHERE table_schema = {} AND "
                    "table_name = {} AND referenced_table_name IS NOT NULL",
                    sql_literal(address().database), sql_literal(table)));
    for (size_t row = 0; row < keys.rows(); ++row) parents.emplace(table, keys.text(row));
  }
  return parents;
}

void MysqlWorkspace::require_connections(int64_t count) {
  const SqlResult limits = admin_->run("SELECT @@max_connections, @@max_user_connections");
  const int64_t in_use = admin_->run("SHOW GLOBAL STATUS LIKE 'Threads_connected'").number(0, 1);
  if (in_use + count >= limits.number(0, 0)) {
    throw EnvironmentError(
        "the run needs {} and {} are in use, which would leave none of MySQL's max_connections = {}; "
        "lower --pool or --instances, or raise max_connections",
        counted(count, "connection"), in_use, limits.number(0, 0));
  }
  if (limits.number(0, 1) > 0 && count + 1 > limits.number(0, 1)) {
    throw EnvironmentError(
        "the run needs {}, but the account's max_user_connections is {}; lower --pool or "
        "--instances, or raise that limit",
        counted(count + 1, "connection"), limits.number(0, 1));
  }
}

std::vector<int64_t> MysqlWorkspace::still_connected(const std::vector<int64_t>& ids) {
  const std::set<int64_t> ours(ids.begin(), ids.end());
  const SqlResult sessions = admin_->run("SHOW PROCESSLIST");
  std::vector<int64_t> connected;
  for (size_t row = 0; row < sessions.rows(); ++row) {
    if (ours.contains(sessions.number(row))) connected.push_back(sessions.number(row));
  }
  return connected;
}

// The ids cannot be somebody else's: had the server restarted, the admin session would be gone too.
void MysqlWorkspace::kill_sessions(const std::vector<int64_t>& ids) {
  for (const int64_t id : still_connected(ids)) succeeds([&] { admin_->run(fmt::format("KILL {}", id)); });
}

void MysqlWorkspace::end_sessions(const std::vector<int64_t>& ids) {
  kill_sessions(ids);
  for (const Time deadline = Clock::now() + 4 * kAdminPatience; !still_connected(ids).empty();) {
    if (Clock::now() > deadline) throw EnvironmentError("MySQL at {} did not end the run's sessions", server_.where());
    std::this_thread::sleep_for(2ms);
  }
}

std::optional<int64_t> MysqlWorkspace::deadlock_count() {
  if (is_mariadb()) return admin_->run("SHOW GLOBAL STATUS LIKE 'Innodb_deadlocks'").number(0, 1);
  const auto metric =
      admin_->run_if_allowed("SELECT count FROM information_schema.innodb_metrics WHERE name = 'lock_deadlocks'");
  return metric && metric->rows() == 1 ? std::optional(metric->number()) : std::nullopt;
}

std::optional<std::string> MysqlWorkspace::innodb_status() {
  const auto status = admin_->run_if_allowed("SHOW ENGINE INNODB STATUS");
  return status ? std::optional(status->text(0, 2)) : std::nullopt;
}

std::vector<Leftover> MysqlWorkspace::leftovers(MysqlConnection& admin, const std::string& database) {
  admin.run("SET autocommit = 1");
  const SqlResult markers = admin.run(
      "SELECT table_schema, table_name, table_comment FROM information_schema.tables WHERE table_name LIKE "
      "'stockbench%owner'" +
      (database.empty() ? "" : " AND table_schema = " + sql_literal(database)));
  std::vector<Leftover> leftovers;
  for (size_t row = 0; row < markers.rows(); ++row) {
    const std::string table = markers.text(row, 1);
    const Claim claim{markers.text(row, 0), table.substr(0, table.rfind("_owner"))};
    if (markers.text(row, 2) != claim.comment()) continue;
    if (admin.run(fmt::format("SELECT IS_FREE_LOCK({})", sql_literal(claim.name))).number() != 1) continue;
    std::vector<std::string> tables = claimed_tables(admin, claim);
    tables.push_back(table);
    leftovers.push_back({fmt::format("MySQL {} {}: {}", claim.schema == claim.name ? "schema" : "tables in",
                                     claim.schema, fmt::join(tables, ", ")),
                         [&admin, claim] { release(admin, claim); }});
  }
  return leftovers;
}

}  // namespace stockbench
