#include "lua/backstage.h"

#include "base/interrupt.h"
#include "store/sql_text.h"

namespace stockbench {

void Backstage::connect(Servers& servers, MysqlConnection& session, RedisGuard& redis_guard) {
  servers_ = &servers;
  session_ = &session;
  redis_guard_ = &redis_guard;
}

bool Backstage::has_named(const std::string& object) const { return names_.contains(lowered(object)); }

void Backstage::require_connection() const {
  if (servers_ == nullptr) throw InputError("the servers can be used only from inside the script's functions");
  check_time("");
}

MysqlConnection& Backstage::session() const {
  require_connection();
  return *session_;
}

void Backstage::check_time(const std::string& file_and_line) const {
  throw_if_interrupted();
  if (Clock::now() > deadline_) throw InputError("{}the script was still running at the timeout", file_and_line);
}

SqlResult Backstage::sql(const std::string& written, const std::vector<std::string>& literals) {
  require_connection();
  shop_.sql_guard->check_for_set_up(written);
  if (const std::string verb = sql_verb(written); verb == "create" || verb == "rename" || verb == "alter") {
    for (const SqlToken& token : sql_tokens(written)) names_.insert(token.name());
  }
  return session_->run_described(bind_parameters(written, literals));
}

RedisReply Backstage::redis(const RedisCommand& command) {
  require_connection();
  if (!servers_->has_redis()) throw InputError("call redis() by its name, or no Redis is started");
  return servers_->redis().admin().run(redis_guard_->checked(command));
}

}  // namespace stockbench
