#include "lua/setup_host.h"

#include "base/interrupt.h"
#include "store/sql_text.h"

namespace stockbench {

void SetupHost::connect(Servers& servers, MysqlConnection& session, RedisGuard& redis_guard) {
  servers_ = &servers;
  session_ = &session;
  redis_guard_ = &redis_guard;
}

void SetupHost::require_connection() const {
  if (servers_ == nullptr) throw InputError("the servers can be used only from inside the script's functions");
  check_time("");
}

MysqlConnection& SetupHost::session() const {
  require_connection();
  return *session_;
}

void SetupHost::check_time(const std::string& file_and_line) const {
  throw_if_interrupted();
  if (Clock::now() > deadline_) throw InputError("{}the script was still running at the timeout", file_and_line);
}

SqlResult SetupHost::sql(const std::string& written, const std::vector<std::string>& literals) {
  require_connection();
  shop_.sql_guard->check_for_set_up(written);
  const std::string statement = bind_parameters(written, literals);
  const std::string verb = sql_verb(written);
  const bool changes_objects =
      verb == "create" || verb == "rename" || verb == "alter" || verb == "drop" || verb == "call";
  if (!changes_objects) return session_->run_described(statement);
  for (const SqlToken& token : sql_tokens(written)) names_.insert(token.name());
  // After each statement, so that `clean` knows of it even if this process is killed during the next.
  SqlResult result;
  servers_->workspace().adopt_objects_of([&] { result = session_->run_described(statement); },
                                         [&](const std::string& name) { return names_.contains(lowered(name)); });
  return result;
}

RedisReply SetupHost::redis(const RedisCommand& command) {
  require_connection();
  if (!servers_->has_redis()) throw InputError("call redis() by its name, or no Redis is started");
  return servers_->redis().admin().run(redis_guard_->checked(command));
}

}  // namespace stockbench
