#pragma once

#include "explore/mysql_schema.h"
#include "store/sql_statement.h"

namespace stockbench {

// The primary keys of all the rows that a statement on this one table can lock, as in "1,7". It is empty unless the
// statement is a plain INSERT of such keys, or its WHERE clause gives the whole key.
std::vector<std::string> rows_named_by(const SqlStatement& statement, const MysqlSchema::Table& table);

}  // namespace stockbench
