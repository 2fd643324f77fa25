#pragma once

#include "explore/mysql_schema.h"

namespace stockbench {

// The run's tables as its set-up left them, to be put back before each schedule.
//
// A deleted row stays in its table until InnoDB purges it, at a time of its own choice. Meanwhile it takes locks that a
// missing row would not. That changes who blocks whom, and also the weight of a transaction, by which InnoDB picks the
// victim of a deadlock. So that the same moves always have the same result, a table is put back with TRUNCATE, and no
// row is purged during a schedule.
class Checkpoint {
 public:
  // Throws InputError for a table that is too large.
  Checkpoint(Servers& servers, const MysqlSchema& schema);

  // The tables, by their keys in the schema, that may have changed since the last call.
  void restore(const std::set<std::string>& changed);

 private:
  std::vector<std::string> statements_to_restore(const MysqlSchema::Table& table);
  // Returns the statement that puts them back; empty if there are none.
  std::string copy_rows(const MysqlSchema::Table& table);
  void surround_by_triggers(const MysqlSchema::Table& table, std::vector<std::string>& statements);

  Servers& servers_;
  std::unique_ptr<MysqlConnection> session_;
  std::map<std::string, std::vector<std::string>> statements_;
};

}  // namespace stockbench
