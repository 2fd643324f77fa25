#pragma once

#include <set>
#include <string>
#include <vector>

#include "servers/mysql_admin.h"

namespace stockbench {

// Asks the server whether statements are waiting for locks.
class LockTables {
 public:
  struct InFlight {
    int64_t connection;
    std::string statement;
  };

  using Waits = std::set<std::pair<std::string, std::string>>;  // from a transaction to one that blocks it

  // Throws EnvironmentError if this server or account cannot tell.
  explicit LockTables(MysqlAdmin& mysql);

  // Each connection of a buyer must be added before its first statement.
  void add_connection(int64_t connection);
  bool has_connection(int64_t connection) const { return connections_.contains(connection); }

  // True only if each is waiting, and no deadlock among them is about to be broken.
  bool all_blocked(const std::vector<InFlight>& statements);

 private:
  bool waits_for_named_lock(int64_t connection, std::string_view name);
  bool wait_for_rows_on_mysql(const std::vector<int64_t>& connections);
  bool wait_for_rows_on_mariadb(const std::vector<int64_t>& connections);

  MysqlAdmin& mysql_;
  std::set<int64_t> connections_;
  std::set<int64_t> threads_;  // performance_schema's ids for them
  Waits cycle_;                // the last one that MySQL may not see
  Time cycle_since_;
};

}  // namespace stockbench
