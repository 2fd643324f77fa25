#pragma once

#include <map>

#include "servers/leftover.h"
#include "store/mysql.h"

namespace stockbench {

// This command's part of a MySQL server: a schema of its own, or tables with its own prefix in the URL's database.
// Every table is entered in a marker table before it is made, and only tables entered there are ever dropped.
// A named lock shows that the owner is alive. Nothing is created until a table is asked for.
class MysqlWorkspace {
 public:
  MysqlWorkspace(Address address, std::string name);
  ~MysqlWorkspace();

  // Its statements time out, so a hung server cannot hang the command.
  MysqlConnection& admin() { return *admin_; }
  void reconnect();
  const Address& server() const { return server_; }
  // Selects the database that holds the tables.
  Address address() const;
  std::string table_prefix() const { return server_.database.empty() ? "" : name_ + "_"; }
  bool is_mariadb() const { return variables_.at("version").find("MariaDB") != std::string::npos; }
  // Version and durability settings, those of them that this server has.
  const std::map<std::string, std::string>& variables() const { return variables_; }

  // Returns its full name.
  std::string create_table(const std::string& name, const std::string& definition);
  // For a table that the caller is about to create itself.
  std::string enter_table(const std::string& name);
  const std::vector<std::string>& tables() const { return tables_; }
  void drop_tables();
  // Child table to parent table.
  std::multimap<std::string, std::string> foreign_keys();

  // Throws EnvironmentError if that many more would leave none for anybody else.
  void require_connections(int64_t count);
  // Asks the server to end these sessions of ours; `end_sessions` also waits until it has.
  void kill_sessions(const std::vector<int64_t>& ids);
  void end_sessions(const std::vector<int64_t>& ids);

  // Both give nothing where the account lacks PROCESS.
  std::optional<int64_t> deadlock_count();
  std::optional<std::string> innodb_status();

  static std::vector<Leftover> leftovers(MysqlConnection& admin, const std::string& database);

 private:
  void claim();
  std::vector<int64_t> still_connected(const std::vector<int64_t>& ids);

  Address server_;
  std::string name_;
  std::unique_ptr<MysqlConnection> admin_;
  std::map<std::string, std::string> variables_;
  std::vector<std::string> tables_;
  bool claimed_ = false;
};

}  // namespace stockbench
