#pragma once

#include "base/interrupt.h"
#include "lua/script.h"
#include "lua/table_names.h"
#include "servers/servers.h"
#include "store/sql_text.h"

namespace stockbench {

// A script outside the race: being loaded, which has no servers; setting up; or reading what remains.
class Backstage : public ScriptHost {
 public:
  Backstage(const Shop& shop, Nanos patience) : shop_(shop), deadline_(Clock::now() + patience) {}
  void connect(Servers& servers) { servers_ = &servers; }

 private:
  Servers& servers() const {
    if (servers_ == nullptr) throw InputError("the servers can be used only from inside the script's functions");
    check_time("");
    return *servers_;
  }

  void check_time(const std::string& file_and_line) const {
    throw_if_interrupted();
    if (Clock::now() > deadline_) throw InputError("{}the script was still running at the timeout", file_and_line);
  }

  const Shop& shop() const override { return shop_; }

  SqlResult sql(const std::string& written, const std::vector<std::string>& literals) override {
    const std::string statement = bind_parameters(written, literals);
    MysqlWorkspace& mysql = servers().mysql();
    if (const auto table = table_created_by(statement)) mysql.enter_table(*table);
    return mysql.admin().run_described(with_table_prefix(statement, shop_.table_prefix, mysql.tables()));
  }

  RedisReply redis(const RedisCommand& command) override {
    if (!servers().has_redis()) throw InputError("call redis() by its name, or no Redis is started");
    return servers().redis().admin().run(command);
  }

  void begin() override { servers().mysql().admin().run("BEGIN"); }
  void commit() override { servers().mysql().admin().run("COMMIT"); }
  void rollback() override { servers().mysql().admin().run("ROLLBACK"); }
  void sleep(Nanos /*time*/) override { throw InputError("sleep() is only for purchase() and cancel()"); }
  void still_running(const std::string& file_and_line) override { check_time(file_and_line); }

  const Shop& shop_;
  Time deadline_;
  Servers* servers_ = nullptr;
};

}  // namespace stockbench
