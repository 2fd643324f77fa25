// A server's settings, limits and errors are never held against the strategy.
#include "harness.h"
#include "relay.h"

namespace stockbench {
namespace {

class Blame : public InFolder {
 protected:
  void TearDown() override {
    for (const std::string& name : changed_) test_admin().run(fmt::format("SET GLOBAL {} = DEFAULT", name));
  }

  void set_global(const std::string& name, const std::string& value) {
    test_admin().run(fmt::format("SET GLOBAL {} = {}", name, value));
    changed_.push_back(name);
  }

  // `access` is the ACL rule of the account. $port is the server's.
  Ran with_redis_account(const std::string& access, const std::string& flags) const {
    return shell_with_servers(start_redis("--user buyer on '>secret' " + access) +
                              "stockbench run --redis=redis://buyer:secret@127.0.0.1:$port " + flags);
  }

 private:
  std::vector<std::string> changed_;
};

TEST_F(Blame, GlobalVariablesChangeNoVerdict) {
  set_global("sql_select_limit", "3");
  set_global("autocommit", "0");
  set_global("completion_type", "'RELEASE'");
  set_global("sql_safe_updates", "1");
  set_global("max_join_size", "2");
  set_global("default_storage_engine", "MyISAM");
  const Ran ran = stockbench(
      "run --strategy=atomic,slotted,batched,skip-locked,$SOURCE/tests/scripts/every-object.lua --threads=4 "
      "--requests=40");
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_EQ(stockbench("run --strategy=batched --products=8 --items=5 --threads=4 --requests=40").status, 0);
  EXPECT_EQ(stockbench("explore --strategy=slotted --orders=off --stock=1").status, 0);
}

TEST_F(Blame, ALimitOnAStatementsTimeFailsThatRequestOnly) {
  const bool mariadb = test_servers().mysql().is_mariadb();
  set_global(mariadb ? "max_statement_time" : "max_execution_time", mariadb ? "0.5" : "500");
  write("slow.lua", R"lua(function purchase(request)
    if request.id == 1 then query("SELECT SLEEP(60) FROM stock, (SELECT 1 UNION SELECT 2) AS two WHERE SLEEP(60) = 0") end
    return "sold_out" end)lua");
  const Ran ran = stockbench("run --strategy=slow.lua --stock=0 --threads=1 --requests=2 --format=json");
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.first_run()["failed_other"], 1);
  EXPECT_THAT(findings_of(ran.first_run()), HasSubstr("interrupted"));
}

TEST_F(Blame, AClustersCommitConflictIsRetried) {
  for (const int code : {1180, 3101}) {
    write("cluster.lua", fmt::format(R"lua(function setup()
        execute([[CREATE TRIGGER certify BEFORE UPDATE ON stock FOR EACH ROW IF @tried IS NULL THEN SET @tried = 1;
          SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = {}, MESSAGE_TEXT = 'conflict'; END IF]]) end
      function purchase() execute("UPDATE stock SET remain = remain - 1") return "sold" end)lua",
                                     code));
    const Json run = race(folder() / "cluster.lua", "orders=off threads=1 requests=1 max-retries=1 backoff=0");
    EXPECT_EQ(std::pair(run["retries"], run["verdict"]), std::pair(Json(1), Json("correct")));
  }
}

TEST_F(Blame, AStrategyThatTheServerCannotRunIsInconclusiveAndTheOthersStillRun) {
  const Ran ran = shell(
      "stockbench run --strategy=skip-locked,atomic --threads=2 --requests=4 --format=json "
      "--mysqld-option=log_bin=binlog --mysqld-option=binlog_format=STATEMENT");
  ASSERT_EQ(ran.status, 4) << ran.err;
  const Json runs = ran.json()["runs"];
  EXPECT_EQ(std::pair(runs[0]["verdict"], runs[1]["verdict"]), std::pair(Json("correct"), Json("inconclusive")));
  EXPECT_THAT(findings_of(runs[1]), HasSubstr("binlog_format = ROW"));
}

TEST_F(Blame, ADisabledDeadlockCounterIsNotZero) {
  test_admin().run("SET GLOBAL innodb_monitor_disable = 'lock_deadlocks'");
  const Json run = race_with_barrier("pessimistic-read", "threads=2 requests=2 stock=2", 2);
  test_admin().run("SET GLOBAL innodb_monitor_enable = 'lock_deadlocks'");
  // MariaDB has a second counter, which cannot be turned off.
  EXPECT_EQ(run["deadlocks_server_wide"], test_servers().mysql().is_mariadb() ? Json(1) : Json());
}

TEST_F(Blame, TheDocumentedRedisRightsAreEnough) {
  const std::string manual = read_file(fs::path(SOURCE_FOLDER) / "docs/servers.md", 1 << 20);
  const size_t start = manual.find("~stockbench_*");
  std::string rule;
  for (const std::string& word : split(manual.substr(start, manual.find('\n', start) - start), ' '))
    rule += " '" + word + "'";
  write("lock.lua", "function purchase() redis('SET', key('a'), 1) return 'sold_out' end");
  const Ran ran = with_redis_account(
      rule,
      "--strategy=redis-spin,redis-pubsub,redis-fenced,redis-counter --threads=4 --requests=20 --work=2ms "
      "--backoff=1ms "
      "--lease=watchdog --cancel-share=0.3 && export STOCKBENCH_REDIS=redis://buyer:secret@127.0.0.1:$port && "
      "stockbench run --strategy=lock.lua --stock=0 --requests=2 && stockbench explore --strategy=redis-counter && "
      "stockbench clean");
  EXPECT_EQ(ran.status, 0) << ran.err;
}

TEST_F(Blame, AMissingRedisRightEndsTheCommand) {
  const std::pair<const char*, const char*> cases[] = {
      {"-eval", "--strategy=redis-spin"},
      {"-publish", "--strategy=redis-pubsub"},
      {"-type", "--strategy=redis-spin --lease=watchdog --watchdog-timeout=30ms --work=1min"}};
  for (const auto& [denied, flags] : cases) {
    const Ran ran = with_redis_account(fmt::format("'~*' '&*' +@all {}", denied),
                                       fmt::format("{} --threads=1 --requests=1", flags));
    EXPECT_EQ(ran.status, 3) << denied << ran.out;
    EXPECT_THAT(ran.err, HasSubstr("Redis at"));
  }
}

TEST_F(Blame, RedisClientLimitIsNotAMistakeInTheScript) {
  write("mine.lua", "function purchase() redis('GET', key('a')) return 'sold_out' end");
  const Ran ran = shell_with_servers(start_redis("--maxclients 6") +
                                     "stockbench run --strategy=mine.lua --threads=4 --redis=redis://127.0.0.1:$port");
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, testing::AnyOf(HasSubstr("max number of clients"), HasSubstr("went away")));
}

TEST_F(Blame, AnEvictedKeyIsInconclusive) {
  // The counter is right, but the filler pushes it out of memory.
  write("counter.lua", R"lua(defaults = { orders = "off" }
    function setup() redis("SET", key("left"), settings.stock, "EX", 1000) end
    function remaining() return tonumber(redis("GET", key("left")) or 0) end
    function purchase()
      redis("DECR", key("left"))
      for filler = 1, 100 do redis("SET", key(filler), ("x"):rep(100000), "EX", 5000) end
      return "sold"
    end)lua");
  const Ran ran = shell_with_servers(
      start_redis("--maxmemory 4mb --maxmemory-policy volatile-ttl") +
      "stockbench run --strategy=counter.lua --threads=1 --requests=1 --stock=5 --redis=redis://127.0.0.1:$port");
  EXPECT_EQ(ran.status, 4) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("Redis evicted"));
}

class UnansweredCommit : public InFolder {
 protected:
  // The server commits the third sale, and its buyer never hears.
  Json run(const std::string& flags) const {
    const Relay relay({[](int) { return test_servers().mysql().address().socket; }, "COMMIT", 3});
    const Ran ran = shell_with_servers(
        fmt::format("stockbench run --threads=1 --requests=20 --stock=20 --max-retries=5 --format=json "
                    "--mysql=mysql://root@127.0.0.1:{}?ssl-mode=DISABLED {}",
                    relay.port(), flags));
    EXPECT_EQ(ran.status, 4) << ran.err;
    return ran.first_run();
  }
};

TEST_F(UnansweredCommit, IsUnknownIsNotRetriedAndLosesNothing) {
  for (const char* flags :
       {"--strategy=atomic", "--strategy=batched", "--strategy=redis-counter",
        "--strategy=pessimistic-write --orders=off", "--strategy=$SOURCE/examples/for-update.lua"}) {
    const Json cut = run(flags);
    for (const auto& [column, count] :
         {std::pair("unknown", 1), {"sold", 19}, {"retries", 0}, {"lost_updates", 0}, {"final_stock", 0}}) {
      EXPECT_EQ(cut[column], count) << flags << " " << column;
    }
  }
}

TEST_F(UnansweredCommit, IsNotExcusedByAFaultThatCouldNotHaveCausedIt) {
  for (const char* fault : {"kill-instance", "drop-connections", "pause-instance"}) {
    const Relay relay({[](int) { return test_servers().mysql().address().socket; }, "COMMIT", 15});
    const Ran ran = shell_with_servers(
        fmt::format("stockbench run --strategy=atomic --threads=1 --requests=20 --stock=20 --fault={} "
                    "--mysql=mysql://root@127.0.0.1:{}?ssl-mode=DISABLED",
                    fault, relay.port()));
    EXPECT_EQ(ran.status, 4) << ran.out << ran.err;
  }
}

}  // namespace
}  // namespace stockbench
