#pragma once

#include "lua/redis_guard.h"
#include "lua/script.h"
#include "lua/sql_guard.h"
#include "servers/servers.h"

namespace stockbench {

// A script outside the race: being loaded, which has no servers; setting up; or reading what remains.
class SetupHost : public ScriptHost {
 public:
  SetupHost(const Shop& shop, Nanos timeout) : shop_(shop), deadline_(Clock::now() + timeout) {}

  void connect(Servers& servers, MysqlConnection& session, RedisGuard& redis_guard);

 private:
  void require_connection() const;
  MysqlConnection& session() const;

  const Shop& shop() const override { return shop_; }
  SqlResult sql(const std::string& written, const std::vector<std::string>& literals) override;
  RedisReply redis(const RedisCommand& command) override;
  void begin() override { session().run("BEGIN"); }
  void commit() override { session().run("COMMIT"); }
  void rollback() override { session().run("ROLLBACK"); }
  void sleep(Nanos /*time*/) override { throw InputError("sleep() is only for purchase() and cancel()"); }
  void still_running(const std::string& file_and_line) override { check_time(file_and_line); }
  void check_time(const std::string& file_and_line) const;

  const Shop& shop_;
  Time deadline_;
  Servers* servers_ = nullptr;
  MysqlConnection* session_ = nullptr;
  RedisGuard* redis_guard_ = nullptr;
  std::set<std::string> names_;  // in the statements that can create something; a procedure's body is among them
};

}  // namespace stockbench
