#include "explore/lock_tables.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "store/sql_statement.h"

namespace stockbench {
namespace {

constexpr const char* kLockWaits =
    "SELECT requesting_thread_id, requesting_engine_transaction_id, blocking_engine_transaction_id "
    "FROM performance_schema.data_lock_waits";

// Takes away waits on transactions that wait for nobody, until none is left or only cycles are.
bool has_cycle(std::multimap<std::string, std::string> waits) {
  for (size_t before = 0; before != waits.size();) {
    before = waits.size();
    for (auto wait = waits.begin(); wait != waits.end();)
      wait = waits.contains(wait->second) ? std::next(wait) : waits.erase(wait);
  }
  return !waits.empty();
}

}  // namespace

LockTables::LockTables(MysqlAdmin& mysql) : mysql_(mysql) {
  const auto is_off = [&](const char* name) {
    return mysql.variables().contains(name) && mysql.variables().at(name) == "OFF";
  };
  if (is_off("innodb_deadlock_detect")) throw EnvironmentError("explore needs a server with innodb_deadlock_detect on");
  if (mysql.is_mariadb()) {
    if (!mysql.innodb_status())
      throw EnvironmentError("explore needs the PROCESS privilege on MariaDB, to see who is blocked");
  } else if (is_off("performance_schema") || !mysql.connection().run_if_allowed(kLockWaits) ||
             !mysql.connection().run_if_allowed("SELECT 1 FROM performance_schema.threads LIMIT 1")) {
    throw EnvironmentError("explore needs performance_schema on, and SELECT on it, to see who is blocked");
  }
}

bool LockTables::all_blocked(const std::vector<InFlight>& statements) {
  std::vector<int64_t> on_rows;
  for (const InFlight& flight : statements) {
    const std::string_view name = SqlStatement(flight.statement).named_lock();
    if (name.empty()) {
      on_rows.push_back(flight.connection);
    } else if (!waits_for_named_lock(flight.connection, name)) {
      return false;
    }
  }
  return on_rows.empty() || (mysql_.is_mariadb() ? wait_for_rows_on_mariadb(on_rows) : wait_for_rows_on_mysql(on_rows));
}

// The state alone lags a grant; the lock's owner does not.
bool LockTables::waits_for_named_lock(int64_t connection, std::string_view name) {
  const std::string waiting =
      "SELECT COUNT(*) FROM information_schema.processlist WHERE id = {0} AND state = 'User lock' "
      "AND IS_USED_LOCK({1}) <> {0}";
  return mysql_.connection().run(fmt::format(fmt::runtime(waiting), connection, name)).number() > 0;
}

// MySQL looks for deadlocks in the background, so a cycle can stand in the table for a moment.
bool LockTables::wait_for_rows_on_mysql(const std::vector<int64_t>& connections) {
  for (const int64_t connection : connections) {
    if (threads_.contains(connection)) continue;
    threads_[connection] =
        mysql_.connection()
            .run(fmt::format("SELECT thread_id FROM performance_schema.threads WHERE processlist_id = {}", connection))
            .number();
  }
  const SqlResult rows = mysql_.connection().run(kLockWaits);
  std::set<int64_t> waiting;
  std::multimap<std::string, std::string> waits;
  for (size_t row = 0; row < rows.rows(); ++row) {
    waiting.insert(rows.number(row, 0));
    waits.emplace(rows.text(row, 1), rows.text(row, 2));
  }
  return !has_cycle(waits) &&
         std::ranges::all_of(connections, [&](int64_t id) { return waiting.contains(threads_[id]); });
}

// MariaDB's lock tables are cached for 100 ms. Its counter rises only once a waiter has passed the deadlock check,
// but falls late; its status report follows a grant at once. So both must agree.
bool LockTables::wait_for_rows_on_mariadb(const std::vector<int64_t>& connections) {
  const SqlResult waiters = mysql_.connection().run("SHOW GLOBAL STATUS LIKE 'Innodb_row_lock_current_waits'");
  if (waiters.number(0, 1) < std::ssize(connections)) return false;
  const std::string status = mysql_.innodb_status().value_or("");
  return std::ranges::all_of(connections, [&](int64_t id) {
    const size_t session = status.find(fmt::format(" thread id {},", id), status.find("\n---TRANSACTION"));
    return session != std::string::npos &&
           status.find("\nLOCK WAIT", status.rfind("\n---TRANSACTION", session)) < session;
  });
}

}  // namespace stockbench
