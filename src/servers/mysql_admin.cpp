#include "servers/mysql_admin.h"

#include <thread>

#include "base/interrupt.h"
#include "base/text.h"
#include "store/mysql_tls.h"
#include "store/sql_text.h"

namespace stockbench {

MysqlAdmin::MysqlAdmin(Address address, std::string owner) : address_(with_tls_settled(std::move(address))) {
  address_.owner_mark = std::move(owner);
  reconnect();
  if (!address_.is_private) require_one_server();
}

void MysqlAdmin::reconnect(Nanos timeout) {
  Address unmarked = address_;
  unmarked.owner_mark.clear();
  connection_ = std::make_unique<MysqlConnection>(unmarked, timeout);
  const SqlResult found = connection_->run(
      "SHOW GLOBAL VARIABLES WHERE variable_name IN ('version', 'innodb_flush_log_at_trx_commit', "
      "'innodb_flush_method', 'log_bin', 'sync_binlog', 'innodb_log_writer_threads', 'innodb_buffer_pool_size', "
      "'innodb_deadlock_detect', 'innodb_snapshot_isolation', 'performance_schema')");
  for (size_t row = 0; row < found.rows(); ++row) variables_[found.text(row, 0)] = found.text(row, 1);
  prepare_for_audit(*connection_);
  connection_->run(fmt::format("SELECT GET_LOCK({}, 0)", sql_literal(address_.owner_mark)));
}

// A server's limit on a statement's time is for the buyers to meet, not for the set-up and the audit.
void MysqlAdmin::prepare_for_audit(MysqlConnection& connection) const {
  connection.run(is_mariadb() ? "SET max_statement_time = 0" : "SET max_execution_time = 0");
  connection.run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
}

std::unique_ptr<MysqlConnection> MysqlAdmin::open_session(const std::string& database, Nanos timeout) const {
  Address address = address_;
  address.database = database;
  auto session = std::make_unique<MysqlConnection>(address, timeout);
  prepare_for_audit(*session);
  return session;
}

// Every connection checks the owner mark before it writes. These trials come before the run's own tables are made.
void MysqlAdmin::require_one_server() {
  for (int trial = 0; trial < kTrialsForOneServer; ++trial) {
    throw_if_interrupted();
    try {
      const MysqlConnection checked(address_, kTimeout);
    } catch (const StoreError& error) {
      const bool same_login_was_refused = error.kind() == StoreError::Kind::denied;
      if (same_login_was_refused) throw several_servers_error("MySQL", address_.where());
      throw;
    }
    // The server counts a closed session for a moment longer, against an account's limit too.
    wait_for_sessions_to_end();
  }
}

void MysqlAdmin::require_connections(int64_t count) {
  const SqlResult limits = connection_->run("SELECT @@max_connections, @@max_user_connections");
  const int64_t in_use = connection_->run("SHOW GLOBAL STATUS LIKE 'Threads_connected'").number(0, 1);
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

// A connection's id is no proof: another server, or this one after a restart, gives the same ids to other clients.
std::vector<int64_t> MysqlAdmin::own_sessions() {
  const SqlResult sessions = connection_->run(
      fmt::format("SELECT id FROM information_schema.processlist WHERE IS_USED_LOCK(CONCAT({}, id)) = id",
                  sql_literal(session_mark_prefix(address_.owner_mark))));
  std::vector<int64_t> ids;
  for (size_t row = 0; row < sessions.rows(); ++row) ids.push_back(sessions.number(row));
  return ids;
}

void MysqlAdmin::kill_sessions() {
  for (const int64_t id : own_sessions()) succeeds([&] { connection_->run(fmt::format("KILL {}", id)); });
}

void MysqlAdmin::end_sessions() {
  kill_sessions();
  wait_for_sessions_to_end();
}

void MysqlAdmin::wait_for_sessions_to_end() {
  const Time deadline = Clock::now() + 4 * kTimeout;
  while (!own_sessions().empty()) {
    if (Clock::now() > deadline) throw EnvironmentError("MySQL at {} did not end the run's sessions", address_.where());
    std::this_thread::sleep_for(1ms);
  }
}

std::optional<int64_t> MysqlAdmin::deadlock_count() {
  if (is_mariadb()) return connection_->run("SHOW GLOBAL STATUS LIKE 'Innodb_deadlocks'").number(0, 1);
  const auto metric = connection_->run_if_allowed(
      "SELECT count FROM information_schema.innodb_metrics WHERE name = 'lock_deadlocks' AND status = 'enabled'");
  return metric && metric->rows() == 1 ? std::optional(metric->number()) : std::nullopt;
}

std::optional<std::string> MysqlAdmin::innodb_status() {
  const auto status = connection_->run_if_allowed("SHOW ENGINE INNODB STATUS");
  return status ? std::optional(status->text(0, 2)) : std::nullopt;
}

}  // namespace stockbench
