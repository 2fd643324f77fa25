#include <netinet/in.h>

#include "harness.h"
#include "servers/url.h"

namespace stockbench {
namespace {

// A run that is in its race, for good, once `racing` exists.
constexpr const char* kStuckRun = R"sh(
  cat >stuck.lua <<'LUA'
function purchase() redis("SET", key("k"), 1) begin() execute("UPDATE stock SET remain = 0") print("racing") sleep(60000) end
LUA
  stockbench run --strategy=stuck.lua --threads=2 2>log.txt & run=$!
  eventually 'grep -q racing log.txt'
  children=$(cat /proc/$run/task/$run/children)
  all_gone() { for child in $children; do ! grep -qa . /proc/$child/cmdline || return 1; done 2>/dev/null; }
)sh";

using PrivateServers = InFolder;

TEST_F(PrivateServers, TwoRunsAtOnceLeaveNothing) {
  const Ran ran = shell(R"(
    run() { stockbench run --strategy=redis-pubsub --requests=20 --threads=4; }
    run & run || exit; wait $! || exit
    ! ls -d stockbench-*)");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("private, durable commits"));
}

TEST_F(PrivateServers, DieWithASigkilledRunAndCleanRemovesOnlyTheirFolder) {
  const Ran ran = shell(kStuckRun + std::string(R"sh(
    ours=$(echo stockbench-*); [ "$(stat -c %a "$ours")" = 700 ] || exit 11
    mkdir stockbench-mine; cp "$ours/owner" stockbench-mine/
    stockbench clean --yes; [ -d "$ours" ] || exit 12
    kill -KILL $run; eventually all_gone
    stockbench clean; [ -d "$ours" ] || exit 13
    stockbench clean --yes; [ ! -d "$ours" ] && [ -d stockbench-mine ])sh"));
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
}

TEST_F(PrivateServers, ADeadServerEndsTheRunWithThree) {
  const Ran ran = shell(
      kStuckRun +
      std::string(R"(kill -KILL $(cat stockbench-*/mysql.pid); wait $run; echo $?; cat log.txt; ls -d stockbench-*)"));
  EXPECT_THAT(ran.out, testing::StartsWith("3\n"));
  EXPECT_THAT(ran.out, Not(HasSubstr("\nstockbench-")));
}

class SharedServer : public InFolder {
 protected:
  void SetUp() override {
    for (const char* statement :
         {"CREATE DATABASE team", "CREATE USER buyer@localhost IDENTIFIED BY 'p@ss/w%rd'",
          "GRANT ALL ON team.* TO buyer@localhost", "CREATE TABLE team.stock (id INT, remain INT)",
          "INSERT INTO team.stock VALUES (1, 77)", "CREATE TABLE team.stockbench_0123456789ab_owner (name TEXT)",
          "INSERT INTO team.stockbench_0123456789ab_owner VALUES ('stock')"}) {
      test_admin().run(statement);
    }
    test_servers().empty_workspaces();
    redis().run({"SET", "stockbench_0123456789ab:_owner", "mine"});
    before_ = contents();
  }

  void TearDown() override {
    test_admin().run("DROP DATABASE team");
    test_admin().run("DROP USER buyer@localhost");
    redis().run({"DEL", "stockbench_0123456789ab:_owner"});
  }

  static RedisConnection& redis() { return test_servers().redis().admin(); }

  static std::string contents() {
    std::set<std::string> things = {test_admin().run("SELECT remain FROM team.stock").text()};
    for (const auto& cell : test_admin()
                                .run("SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables "
                                     "WHERE table_schema = 'team' "
                                     "UNION SELECT schema_name FROM information_schema.schemata")
                                .cells) {
      things.insert(cell.value_or(""));
    }
    for (const RedisReply& key : redis().run({"KEYS", "*"}).elements) things.insert(key.text);
    return fmt::to_string(fmt::join(things, " "));
  }

  Ran as_buyer(const std::string& script) const {
    return shell_with_servers(
        fmt::format("STOCKBENCH_MYSQL='{}'\n{}", test_mysql_url("buyer:p@ss/w%rd", "team"), script));
  }

  std::string before_;
};

TEST_F(SharedServer, AnAccountWithOneDatabaseLeavesItAsItWas) {
  const Ran ran = as_buyer(
      "stockbench run --strategy=pessimistic-read,redis-counter,$SOURCE/examples/for-update.lua --threads=4 "
      "--requests=4 "
      "--stock=4 --work=200ms --output=here; cat here/*");
  EXPECT_THAT(ran.out, HasSubstr("lacks the PROCESS privilege")) << ran.err;
  EXPECT_THAT(ran.out + ran.err, Not(HasSubstr("ss/w")));
  EXPECT_EQ(contents(), before_);
  const Ran schemaless =
      stockbench(fmt::format("run --strategy=atomic '--mysql={}'", test_mysql_url("buyer:p@ss/w%rd")));
  EXPECT_EQ(schemaless.status, 3);
  EXPECT_THAT(schemaless.err, HasSubstr("may not create a schema"));
}

TEST_F(SharedServer, CtrlCLeavesItAsItWas) {
  EXPECT_EQ(as_buyer(kStuckRun + std::string("kill -INT $run; wait $run")).status, 130);
  EXPECT_EQ(contents(), before_);
}

TEST_F(SharedServer, CleanSparesALiveRunAndRemovesOnlyWhatAKilledOneMade) {
  const std::string script = kStuckRun + std::string("stockbench clean --yes; kill -KILL $run; eventually all_gone");
  EXPECT_THAT(as_buyer(script).out, HasSubstr("Nothing was left behind"));
  EXPECT_THAT(shell_with_servers(script).out, HasSubstr("Removed"))
      << "the first run's tables, from a second run's shell";
  EXPECT_NE(contents(), before_);
  EXPECT_EQ(
      shell_with_servers(R"(eventually 'stockbench clean --yes | grep -q "MySQL schema"'; stockbench clean --yes)")
          .status,
      0);
  EXPECT_EQ(contents(), before_);
}

TEST_F(SharedServer, APasswordInAFlagReachesNoProcessListOrResult) {
  const Ran ran = shell(fmt::format(R"(
    stockbench run --strategy=atomic --requests=1 --work=0,1min --output=here '--mysql={}' & run=$!
    eventually '[ -f here/result.json ]'
    for process in $run $(cat /proc/$run/task/$run/children); do cat /proc/$process/cmdline; done
    kill $run; wait $run; cat here/*)",
                                    test_mysql_url("buyer:p@ss/w%rd", "team")));
  EXPECT_THAT(ran.out, HasSubstr("buyer:***@"));
  EXPECT_THAT(ran.out + ran.err, Not(HasSubstr("ss/w")));
}

int free_port() {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  EXPECT_EQ(bind(listener, reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size);
  close(listener);
  return ntohs(address.sin_port);
}

class Tls : public InFolder {
 protected:
  // Gives the start of a command that runs against it.
  std::string start(std::vector<std::string> options) {
    const int port = free_port();
    options.insert(options.end(),
                   {"skip-networking=OFF", "bind-address=127.0.0.1,127.0.0.2", fmt::format("port={}", port)});
    servers_.emplace(ServerOptions{.mysqld = {.options = options}});
    servers_->mysql().admin().run("CREATE USER buyer@'127.0.0.1' IDENTIFIED BY 'secret'");
    servers_->mysql().admin().run("GRANT ALL ON *.* TO buyer@'127.0.0.1'");
    return fmt::format(
        "stockbench run --strategy=atomic --requests=4 --pool=2 --format=json "
        "--mysql=mysql://buyer:secret@127.0.0.1:{} ",
        port);
  }

 private:
  std::optional<Servers> servers_;
};

TEST_F(Tls, EachModeChecksWhatItSays) {
  ASSERT_EQ(
      shell(
          R"(new() { openssl req -newkey rsa:2048 -nodes -x509 -days 2 -keyout $1.key -out $1.pem -subj /CN=$1 "${@:2}"; }
    new authority && new stranger && new elsewhere -CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE)")
          .status,
      0);
  const std::string run = start({"skip-name-resolve", "ssl-cert=" + (folder() / "elsewhere.pem").string(),
                                 "ssl-key=" + (folder() / "elsewhere.key").string()});
  EXPECT_EQ(shell(run + "--ssl-mode=DISABLED").json()["environment"]["transport"], "TCP");
  EXPECT_EQ(shell(run + "--ssl-mode=REQUIRED").json()["environment"]["transport"], "TLS");
  EXPECT_EQ(shell(run + "--ssl-mode=VERIFY_CA --ssl-ca=authority.pem").status, 0);
  EXPECT_EQ(shell(run + "--ssl-mode=VERIFY_CA --ssl-ca=stranger.pem").status, 3);
  // Connector/C 3.4 checks no host name for 127.0.0.1 itself.
  EXPECT_EQ(shell(replaced(run, "127.0.0.1", "127.0.0.2") + "--ssl-mode=REQUIRED").status, 0);
  EXPECT_EQ(shell(replaced(run, "127.0.0.1", "127.0.0.2") + "--ssl-mode=VERIFY_IDENTITY --ssl-ca=authority.pem").status,
            3)
      << "the certificate names another host";
}

TEST_F(Tls, RedisTakesALoginAndADatabaseAndIsVerifiedOrRefused) {
#ifdef STOCKBENCH_REDIS_TLS
  const char* statuses = "0 3 0 3 3\n";
#else
  const char* statuses = "0 3 2 2 2\n";
#endif
  const Ran ran = shell_with_servers(fmt::format(R"sh(plain={} tls={}
    openssl req -newkey rsa:2048 -nodes -x509 -days 2 -keyout key.pem -out cert.pem -subj /CN=localhost
    (exec -a redis-server "$(command -v redis-server || command -v redis-check-rdb)" --bind 127.0.0.1 --port $plain --tls-port $tls \
      --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no --user default off --user buyer on '>p@ss' '~*' '&*' +@all >redis.log) &
    trap "kill -KILL $!" EXIT; eventually 'grep -q "Ready to accept" redis.log'
    run() {{ stockbench run --strategy=redis-pubsub --threads=4 --requests=8 --work=5ms "--redis=$1" >&2; echo $?; }}
    echo $(run redis://buyer:p@ss@127.0.0.1:$plain/2; run redis://buyer:wrong@127.0.0.1:$plain
      run "rediss://buyer:p@ss@localhost:$tls?ssl-ca=cert.pem"; run "rediss://buyer:p@ss@127.0.0.1:$tls?ssl-ca=cert.pem"
      run rediss://buyer:p@ss@localhost:$tls))sh",
                                                 free_port(), free_port()));
  EXPECT_EQ(ran.out, statuses) << ran.err;
}

TEST_F(Tls, AModeThatDemandsItNeverFallsBackToPlaintext) {
  const std::string run =
      start({"skip-name-resolve", test_servers().mysql().is_mariadb() ? "ssl=OFF" : "tls-version="});
  EXPECT_EQ(shell(run).json()["environment"]["transport"], "TCP");
  const Ran demanding = shell(run + "--ssl-mode=REQUIRED");
  EXPECT_EQ(demanding.status, 3);
  EXPECT_THAT(demanding.err, HasSubstr("does not support")) << "it must stop before the login";
}

}  // namespace
}  // namespace stockbench
