#pragma once

#include "servers/servers.h"
#include "workloads/script/guards.h"
#include "workloads/script/script.h"

namespace stockbench {

// A script outside the race: being loaded, which has no servers; setting up; or reading what remains.
class SetupHost : public ScriptHost {
 public:
  SetupHost(const RunContext& run, Nanos timeout) : run_(run), deadline_(Clock::now() + timeout) {}

  void connect(Servers& servers, MysqlConnection& session, Guards guards);

 private:
  struct Connection {
    Servers& servers;
    MysqlConnection& session;
    Guards guards;
  };

  // Throws InputError while the script is only being loaded, or once its time is over.
  const Connection& connection() const;

  const RunContext& run() const override { return run_; }
  SqlResult sql(const std::string& written, const std::vector<std::string>& literals) override;
  RedisReply redis(const RedisCommand& command) override;
  void begin() override { connection().session.run("BEGIN"); }
  void commit() override { connection().session.run("COMMIT"); }
  void rollback() override { connection().session.run("ROLLBACK"); }
  void sleep(Nanos /*time*/) override { throw InputError("sleep() is only for purchase() and cancel()"); }
  void still_running(const std::string& file_and_line) override { check_time(file_and_line); }
  void check_time(const std::string& file_and_line) const;

  const RunContext& run_;
  Time deadline_;
  std::optional<Connection> connection_;
  std::set<std::string> names_;  // in the statements that can create something; a procedure's body is among them
};

}  // namespace stockbench
