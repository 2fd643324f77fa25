#include <arpa/inet.h>
#include <microhttpd.h>

#include <thread>

#include "with_service.h"

namespace stockbench {
namespace {

// A service that misbehaves in the way that its path names.
class BadService {
 public:
  // It gets each request's path, and gives the status.
  using Handler = std::function<unsigned(std::string_view)>;

  explicit BadService(Handler handler = {}) : handler_(std::move(handler)) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    daemon_ = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD, 0, nullptr, nullptr,
                               answer, this, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_NOTIFY_CONNECTION, count, this,
                               MHD_OPTION_END);
  }
  BadService(const BadService&) = delete;
  BadService& operator=(const BadService&) = delete;
  ~BadService() { stop(); }

  // Joins its threads, so that a test may read what the handler wrote.
  void stop() {
    closing_.raise();
    if (daemon_ != nullptr) MHD_stop_daemon(std::exchange(daemon_, nullptr));
  }

  std::string url() const {
    return fmt::format("http://127.0.0.1:{}", MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port);
  }
  int requests() const { return requests_; }
  int connections() const { return connections_; }

 private:
  static void count(void* self, MHD_Connection* /*client*/, void** /*context*/, MHD_ConnectionNotificationCode event) {
    if (event == MHD_CONNECTION_NOTIFY_STARTED) ++static_cast<BadService*>(self)->connections_;
  }

  static MHD_Result answer(void* self, MHD_Connection* client, const char* url, const char* /*method*/,
                           const char* /*version*/, const char* /*body*/, size_t* body_bytes, void** started) {
    if (std::exchange(*started, self) == nullptr || std::exchange(*body_bytes, 0) > 0) return MHD_YES;
    auto& service = *static_cast<BadService*>(self);
    const std::string_view path = url;
    if (++service.requests_ == 2 && path == "/drops") return MHD_NO;
    if (path == "/hangs") service.closing_.wait();
    const unsigned status = service.handler_ ? service.handler_(path) : 200;
    std::string body = path == "/html" || status != 200
                           ? fmt::format("<html>Bad token {} caf\xe9</html>",
                                         MHD_lookup_connection_value(client, MHD_HEADER_KIND, "Token"))
                           : R"({"result": "SOLD"})";
    MHD_Response* response = MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY);
    const MHD_Result result = MHD_queue_response(client, status, response);
    MHD_destroy_response(response);
    return result;
  }

  Handler handler_;
  std::atomic<int> requests_{0};
  std::atomic<int> connections_{0};
  Event closing_;
  MHD_Daemon* daemon_;
};

class Service : public WithShopDatabase {
 protected:
  Ran ask(const std::string& url, const std::string& flags = "--yes", const std::string& keys = "") const {
    write("bad.toml", fmt::format(R"(
      [service]
      url = "{}"
      headers = {{ Token = "{{{{env:TOKEN}}}}" }}
      body = '{{"user": {{{{user}}}}}}'
      timeout = "{}"
      sold = {{ json = "/result", equals = "SOLD" }}
      sold_out = 409
      reset = "UPDATE seats SET remain = {{{{stock}}}}"
      remaining = "SELECT remain FROM seats"
      {})",
                                  url, url.ends_with("/hangs") ? "100ms" : "30s", keys));
    return with_database(
        "stockbench run --scenario=bad.toml --threads=1 --requests=3 --stock=3 --settle=0 --format=json " + flags);
  }
};

// Holds the first two buyers between their read and their write, so that they must overlap if nothing guards them.
void add_barrier() {
  test_admin().run("CREATE TRIGGER shop.barrier BEFORE INSERT ON shop.example_orders FOR EACH ROW " + barrier_sql(2));
}

TEST_F(Service, RemovingTheLockTurnsAGreenBaselineRed) {
  const std::string run =
      "stockbench run --scenario=$SOURCE/examples/service/service.toml --threads=4 --requests=4 --settle=0 --yes "
      "--format=json ";
  const Ran green = with_database("serve row-lock; " + run + "--output=base");
  ASSERT_EQ(green.status, 0) << green.err;
  EXPECT_EQ(green.first_run()["order_rows"], 2);
  EXPECT_TRUE(green.first_run()["deadlocks"].is_null());
  EXPECT_EQ(green.first_run()["deadlocks_server_wide"], 0);
  EXPECT_EQ(with_database("serve mutex; " + run + "--rate=100").status, 0);

  add_barrier();
  const Ran red = with_database("serve no-lock; " + run + "--baseline=base/result.json");
  EXPECT_EQ(red.status, 1);
  EXPECT_GT(red.first_run()["lost_updates"], 0);
  EXPECT_EQ(red.json()["comparison"]["outcome"], "worse");

  const Ran two_copies = with_database(R"(serve mutex; export OTHER_URL=$SHOP_URL; serve mutex
    sed -E 's|^url = (.*)|url = [\1, "{{env:OTHER_URL}}/buy?user={{user}}"]|' $SOURCE/examples/service/service.toml >two.toml; )" +
                                       run + "--scenario=two.toml");
  EXPECT_GT(two_copies.first_run()["lost_updates"], 0) << two_copies.err;
}

TEST_F(Service, ASlipInTheRulesIsNotBlamedOnTheService) {
  const Ran ran =
      with_database(R"(serve row-lock; sed 's/sold = 201/sold = 200/' $SOURCE/examples/service/service.toml >slip.toml
    stockbench run --scenario=slip.toml --threads=2 --requests=10 --yes)");
  EXPECT_EQ(ran.status, 4);
  EXPECT_THAT(ran.out, HasSubstr("with status 201"));
}

TEST_F(Service, NothingIsResetWithoutConsent) {
  const BadService service;
  const Ran ran = ask(service.url(), "");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("UPDATE seats SET remain"));
  EXPECT_EQ(test_admin().run("SELECT remain FROM shop.seats").number(), 77);
}

TEST_F(Service, OneThatSaysSoldWithoutWritingIsViolated) {
  const BadService service;
  EXPECT_EQ(ask(service.url()).first_run()["lost_updates"], 3);
}

TEST_F(Service, OneThatHangsIsInconclusive) {
  const BadService service;
  const Ran ran = ask(service.url() + "/hangs");
  EXPECT_EQ(ran.status, 4);
  EXPECT_EQ(ran.first_run()["unknown"], 3);
}

TEST_F(Service, HtmlIsShownWithoutTheSecretThatItEchoes) {
  const BadService service;
  const Ran ran = ask(service.url() + "/html");
  EXPECT_EQ(ran.status, 4);
  EXPECT_THAT(findings_of(ran.first_run()), HasSubstr("<html>Bad token ***"));
  EXPECT_THAT(ran.out + ran.err, Not(HasSubstr("hunter2")));
}

TEST_F(Service, ARequestOnADroppedConnectionIsUnknownAndNotSentAgain) {
  const BadService service;
  EXPECT_EQ(ask(service.url() + "/drops").first_run()["unknown"], 1);
  EXPECT_EQ(service.requests(), 3);
}

TEST_F(Service, ASaleThatEndsInA504OrARedirectIsNotAViolation) {
  for (const unsigned status : {504U, 303U}) {
    const BadService service([&](std::string_view) {
      shop_connection().run("UPDATE seats SET remain = remain - 1");
      return service.requests() == 2 ? status : 200;
    });
    const Ran ran = ask(service.url());
    EXPECT_EQ(ran.first_run()["verdict"], "inconclusive") << status;
    EXPECT_EQ(ran.first_run()["unknown"], status == 504 ? 1 : 0);
  }
}

TEST_F(Service, AnErrorPageThatIsNotUtf8MakesWellFormedJunit) {
  const BadService service;
  const Ran ran = ask(service.url() + "/html", "--yes --format=junit | tee junit.xml | xmllint --noout -");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(read("junit.xml"), HasSubstr("caf\ufffd"));
}

// The first query waits for a lock. Meanwhile a late order is committed, which the second query must not see.
TEST_F(Service, TheAuditsQueriesShareOneSnapshot) {
  std::jthread late_writer;
  BadService service([&](std::string_view) {
    late_writer = write_ticket_during_the_audit();
    return 409;
  });
  const Ran ran = ask(service.url(), "--yes --requests=1 --stock=0",
                      R"toml(list_buyers = "SELECT 1 FROM DUAL WHERE GET_LOCK('audit', 60) = 0"
                      count_orders = "SELECT COUNT(*) FROM tickets")toml");
  service.stop();
  late_writer.join();
  EXPECT_EQ(ran.first_run()["order_rows"], 0) << ran.err;
  EXPECT_EQ(test_admin().run("SELECT COUNT(*) FROM shop.tickets").number(), 1);
}

TEST_F(Service, RulesThatFitOneAnswerAreRefusedBeforeTheReset) {
  const BadService service;
  const Ran ran = ask(service.url(), "--yes", "refused = [403, 409]");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("would fit both sold_out and refused"));
  EXPECT_EQ(test_admin().run("SELECT remain FROM shop.seats").number(), 77);
}

TEST_F(Service, TheWarmUpSendsOnlyTheScenariosUsers) {
  std::set<std::string> paths;
  BadService service([&](std::string_view path) {
    paths.emplace(path);
    return 409;
  });
  ask(service.url() + "/{{user}}", "--yes --requests=30 --users=2 --repeat=2");
  service.stop();
  EXPECT_THAT(paths, testing::ElementsAre("/1", "/2"));
}

TEST_F(Service, BuyersConnectBeforeTheStartAndSendNothingForIt) {
  constexpr int kBuyersAndReachabilityCheck = 9;
  std::atomic<int> connections_at_first_request{0};
  const BadService service([&](std::string_view) {
    int none = 0;
    connections_at_first_request.compare_exchange_strong(none, service.connections());
    return 409;
  });
  ask(service.url(), "--yes --threads=8 --requests=16 --stock=0 --rate=20");
  EXPECT_EQ(service.requests(), 16);
  EXPECT_EQ(connections_at_first_request, kBuyersAndReachabilityCheck);
  EXPECT_EQ(service.connections(), kBuyersAndReachabilityCheck);
}

// The added round trip keeps the connection idle for longer than the server allows.
TEST_F(Service, AnHttpsConnectionThatTheServerHasClosedIsNotUsed) {
  ASSERT_EQ(shell("openssl req -newkey rsa:2048 -nodes -x509 -days 2 -keyout key.pem -out cert.pem -subj /CN=localhost")
                .status,
            0);
  const std::string key = read("key.pem");
  const std::string certificate = read("cert.pem");
  const auto sold_out = [](void*, MHD_Connection* client, const char*, const char*, const char*, const char*,
                           size_t* body_bytes, void** started) {
    if (std::exchange(*started, client) == nullptr || std::exchange(*body_bytes, 0) > 0) return MHD_YES;
    MHD_Response* response = MHD_create_response_from_buffer(0, nullptr, MHD_RESPMEM_PERSISTENT);
    const MHD_Result result = MHD_queue_response(client, 409, response);
    MHD_destroy_response(response);
    return result;
  };
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  MHD_Daemon* daemon =
      MHD_start_daemon(MHD_USE_TLS | MHD_USE_POLL_INTERNAL_THREAD, 0, nullptr, nullptr, sold_out, nullptr,
                       MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_HTTPS_MEM_KEY, key.c_str(), MHD_OPTION_HTTPS_MEM_CERT,
                       certificate.c_str(), MHD_OPTION_CONNECTION_TIMEOUT, 1U, MHD_OPTION_END);
  const std::string url =
      fmt::format("https://localhost:{}", MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
  const Ran ran = ask(url, "--yes --stock=0 --requests=1 --rtt=2500ms", "ca_file = 'cert.pem'");
  const Ran untrusted = ask(url);
  MHD_stop_daemon(daemon);
  EXPECT_EQ(ran.first_run()["sold_out"], 1) << ran.out;
  EXPECT_THAT(untrusted.err, HasSubstr("cannot reach the service"));
}

TEST_F(Service, TheTableShowsTheServersCountOfDeadlocks) {
  const BadService service;
  EXPECT_THAT(ask(service.url(), "--yes --format=markdown").out, Not(HasSubstr("| - |")));
}

TEST_F(Service, OneThatIsDownIsAPlainError) {
  const std::string gone = BadService().url();
  const Ran ran = ask(gone);
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("cannot reach the service"));
}

}  // namespace
}  // namespace stockbench
