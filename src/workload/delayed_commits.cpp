#include "workload/delayed_commits.h"

#include "store/sql_statement.h"

namespace stockbench {

SqlResult DelayedCommits::run(MysqlConnection& connection, const std::string& statement, ResultDetail detail,
                              Place place) {
  if (!steps_.has(Delay::commit)) return connection.run(statement, detail);
  const SqlStatement parsed(statement);
  if (place == Place::alone && parsed.writes_rows()) return write_alone(connection, statement, detail);
  if (parsed.verb() == "begin") have_written_.erase(&connection);
  if (parsed.verb() == "commit" && have_written_.contains(&connection)) steps_.add(Delay::commit);

  SqlResult result = connection.run(statement, detail);
  if (result.matched > 0 || parsed.calls_procedure()) have_written_.insert(&connection);
  // A transaction around a procedure would change what the procedure does.
  if (place == Place::alone && parsed.calls_procedure()) {
    steps_.add(Delay::commit);
    ++steps_.counters().commits_delayed_after_unlock;
  }
  return result;
}

// Its locks would end with the statement, so it gets a transaction.
SqlResult DelayedCommits::write_alone(MysqlConnection& connection, const std::string& statement, ResultDetail detail) {
  connection.run("BEGIN");
  try {
    SqlResult result = connection.run(statement, detail);
    if (result.matched > 0) steps_.add(Delay::commit);
    connection.run("COMMIT");
    return result;
  } catch (const StoreError&) {
    const bool rolled_back = !connection.broken() && succeeds([&] { connection.run("ROLLBACK"); });
    if (!rolled_back) connection.discard();
    throw;
  }
}

}  // namespace stockbench
