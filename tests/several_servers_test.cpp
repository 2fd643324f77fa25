// An address that reaches more than one server, and data that was copied from one server to another.
#include "harness.h"
#include "relay.h"

namespace stockbench {
namespace {

class SeveralServers : public InFolder {
 protected:
  static void SetUpTestSuite() {
    for (auto& node : nodes) {
      node = std::make_unique<Servers>(
          ServerOptions{.mysqld = {.options = {"lower_case_table_names=1"}, .connections = 100}, .needs_redis = true});
      for (const char* statement : {"CREATE DATABASE team", "CREATE TABLE team.stock SELECT 77 AS remain"}) {
        node->mysql().connection().run(statement);
      }
    }
  }
  static void TearDownTestSuite() { nodes = {}; }

  static MysqlConnection& mysql(size_t node) { return nodes[node]->mysql().connection(); }
  static std::string socket_of(size_t node) { return nodes[node]->mysql().address().socket; }
  static std::string contents() {
    std::string all;
    for (const auto& node : nodes) all += contents_of(node->mysql().connection()) + contents_of(node->redis().admin());
    return all;
  }
  static int64_t writes() {
    int64_t count = 0;
    for (const auto& node : nodes) {
      const SqlResult commands = node->mysql().connection().run(
          "SHOW GLOBAL STATUS WHERE variable_name IN ('Com_create_db', 'Com_create_table', 'Com_update', 'Com_kill')");
      for (size_t row = 0; row < commands.rows(); ++row) count += commands.number(row, 1);
    }
    return count;
  }

  // Other people's sessions on the second server, with the ids that the first server will give out next.
  static std::vector<std::unique_ptr<MysqlConnection>> open_bystanders() {
    const auto connect = [](size_t node) {
      return std::make_unique<MysqlConnection>(Address{.socket = socket_of(node), .user = "root"});
    };
    while (connect(0)->id() < connect(1)->id()) connect(0);
    const int64_t next = connect(0)->id();
    while (connect(1)->id() < next) continue;
    std::vector<std::unique_ptr<MysqlConnection>> bystanders;
    for (int count = 0; count < 40; ++count) bystanders.push_back(connect(1));
    return bystanders;
  }

  static inline std::array<std::unique_ptr<Servers>, 2> nodes;
};

TEST_F(SeveralServers, ARoundRobinBalancerIsRefusedBeforeAnyWrite) {
  const auto bystanders = open_bystanders();
  const std::string before = contents();
  const int64_t writes_before = writes();
  const Relay balancer(Relay::in_turn({socket_of(1), socket_of(0)}));
  write("shop.toml",
        "[service]\nurl = 'http://127.0.0.1:" + std::to_string(balancer.port()) +
            "'\nsold = 201\nsold_out = 409\nreset = 'UPDATE stock SET remain = 0'\nremaining = 'SELECT 1'");
  for (const char* command : {"run --strategy=atomic --fault=drop-connections", "run --strategy=atomic --threads=1",
                              "run --strategy=$SOURCE/examples/for-update.lua", "run --scenario=shop.toml --yes",
                              "explore --strategy=none"}) {
    const Ran ran =
        shell(fmt::format("stockbench {} --mysql=mysql://root@127.0.0.1:{}/team", command, balancer.port()));
    EXPECT_EQ(ran.status, 3) << command;
    EXPECT_THAT(ran.err, HasSubstr("more than one server"));
  }
  EXPECT_EQ(writes(), writes_before);
  EXPECT_EQ(contents(), before);
  for (const auto& session : bystanders) EXPECT_NO_THROW(session->run("DO 0"));
}

TEST_F(SeveralServers, ABalancerThatTurnsLaterIsRefusedAndEndsNoOtherSession) {
  const auto bystanders = open_bystanders();
  const std::string before = contents();
  const Relay balancer({[](int number) { return socket_of(number < kTrialsForOneServer + 6 ? 1 : 0); }});
  const Ran ran =
      shell(fmt::format("stockbench run --strategy=atomic --mysql=mysql://root@127.0.0.1:{}/team", balancer.port()));
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("more than one server"));
  EXPECT_EQ(contents(), before);
  for (const auto& session : bystanders) EXPECT_NO_THROW(session->run("DO 0"));
}

TEST_F(SeveralServers, ABalancerInFrontOfRedisIsRefusedToo) {
  const std::string before = contents();
  const Relay balancer(Relay::in_turn({nodes[0]->redis().address().socket, nodes[1]->redis().address().socket}));
  const Ran ran = shell_with_servers(
      fmt::format("stockbench run --strategy=redis-spin --redis=redis://127.0.0.1:{}", balancer.port()));
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("more than one server"));
  EXPECT_EQ(contents(), before);
}

TEST_F(SeveralServers, CleanSparesTablesThatWereReplicatedFromALiveRun) {
  MysqlAdmin admin({.socket = socket_of(0), .user = "root", .database = "team"}, random_workspace_name());
  MysqlWorkspace live(admin);
  const std::string table = live.create_table("stock", "id INT PRIMARY KEY");
  const std::string marker = admin.address().owner_mark + "_owner";
  mysql(1).run("USE team");
  for (const std::string& name : {table, marker})
    mysql(1).run(admin.connection().run("SHOW CREATE TABLE " + name).text(0, 1));
  const SqlResult entry = admin.connection().run("SELECT kind, name, fingerprint FROM " + marker);
  mysql(1).run(fmt::format("INSERT INTO {} VALUES (1, '{}', '{}', '{}')", marker, entry.text(0, 0), entry.text(0, 1),
                           entry.text(0, 2)));

  const std::string before = contents();
  const Ran ran = shell("stockbench clean --yes --mysql=mysql://root@/team?socket=" + socket_of(1));
  EXPECT_THAT(ran.out, HasSubstr("cannot tell whether their run has ended"));
  EXPECT_EQ(contents(), before);
  mysql(1).run(fmt::format("DROP TABLE {}, {}", table, marker));
}

TEST_F(SeveralServers, CleanFindsLeftoversWhateverTheLetterCaseOfTheDatabase) {
  const std::string before = contents();
  const Ran ran = shell(fmt::format(R"(export STOCKBENCH_MYSQL='mysql://root@/Team?socket={}'
    stockbench run --strategy=atomic --requests=1 --work=0,1min --output=here & eventually '[ -f here/result.json ]'
    kill -KILL $!; eventually 'stockbench clean --yes | grep -q "MySQL tables"')",
                                    socket_of(0)));
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(contents(), before);
}

TEST_F(SeveralServers, ARedisClusterIsRefusedBeforeAnyWrite) {
  const Ran ran =
      shell_with_servers(start_redis(fmt::format("--cluster-enabled yes --cluster-port {}", free_port())) + R"(
    export STOCKBENCH_REDIS=redis://127.0.0.1:$port
    stockbench run --strategy=redis-fenced; echo $?; stockbench clean --yes; echo $?)");
  EXPECT_EQ(ran.out, "3\n3\n");
  EXPECT_THAT(ran.err, testing::ContainsRegex("Redis Cluster.*Redis Cluster"));
}

}  // namespace
}  // namespace stockbench
