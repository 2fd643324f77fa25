#include "workloads/script/setup_host.h"

#include "base/interrupt.h"
#include "store/sql_statement.h"
#include "store/sql_text.h"

namespace stockbench {

void SetupHost::connect(Servers& servers, MysqlConnection& session, Guards guards) {
  connection_.emplace(Connection{servers, session, guards});
}

const SetupHost::Connection& SetupHost::connection() const {
  if (!connection_) throw InputError("the servers can be used only from inside the script's functions");
  check_time("");
  return *connection_;
}

void SetupHost::check_time(const std::string& file_and_line) const {
  throw_if_interrupted();
  if (Clock::now() > deadline_) throw InputError("{}the script was still running at the timeout", file_and_line);
}

SqlResult SetupHost::sql(const std::string& written, const std::vector<std::string>& literals) {
  const Connection& to = connection();
  const SqlStatement statement(written);
  to.guards.sql.check_for_set_up(statement);
  const std::string text = bind_parameters(written, literals);
  if (!statement.defines_object() && !statement.calls_procedure()) return to.session.run(text, ResultDetail::described);

  for (size_t at = 0; at < statement.size(); ++at) names_.emplace(statement.name(at));
  // After each statement, so that `clean` knows of it even if this process is killed during the next.
  SqlResult result;
  to.servers.workspace().adopt_objects_of([&] { result = to.session.run(text, ResultDetail::described); },
                                          [&](const std::string& name) { return names_.contains(lowered(name)); });
  return result;
}

RedisReply SetupHost::redis(const RedisCommand& command) {
  const Connection& to = connection();
  if (!to.servers.has_redis()) throw InputError("call redis() by its name, or no Redis is started");
  return to.servers.redis().admin().run(to.guards.redis.checked(command));
}

}  // namespace stockbench
