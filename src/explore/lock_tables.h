#pragma once

#include <map>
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

  // Throws EnvironmentError if this server or account cannot tell.
  explicit LockTables(MysqlAdmin& mysql);

  // True only if each is waiting, and no deadlock among them is about to be broken.
  bool all_blocked(const std::vector<InFlight>& statements);

 private:
  bool waits_for_named_lock(int64_t connection, std::string_view name);
  bool wait_for_rows_on_mysql(const std::vector<int64_t>& connections);
  bool wait_for_rows_on_mariadb(const std::vector<int64_t>& connections);

  MysqlAdmin& mysql_;
  std::map<int64_t, int64_t> threads_;  // performance_schema's id for each connection
};

}  // namespace stockbench
