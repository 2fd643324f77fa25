// A service whose purchase is one request.
#include "with_service.h"
#include "workloads/service/answer_rules.h"
#include "workloads/service/exchange_text.h"
#include "workloads/service/service_url.h"

namespace stockbench {
namespace {

Outcome meaning_by(const std::string& rules, long status, const std::string& body,
                   const std::string& header_lines = "") {
  const Scenario scenario = parse_scenario("[service]\nurl = 'http://shop'\n" + rules, {"rules.toml"});
  return meaning_of({{status, header_lines, body}}, scenario.service.value().rules);
}

TEST(AnswerRules, LookAtAHeaderOrAPieceOfTheBody) {
  const std::string rules = R"(
    sold = [201, { status = 302, header = "Location", contains = "/thanks" }, { json = "/ok", equals = true }]
    sold_out = [{ header = "location", equals = "/cart" }, { contains = ["Sold out", "no stock"] }]
    refused = { status = 200, json = "/error/text", contains = "limit" })";
  EXPECT_EQ(meaning_by(rules, 201, ""), Outcome::sold);
  EXPECT_EQ(meaning_by(rules, 302, "", "LOCATION: /thanks/7\r\n"), Outcome::sold);
  EXPECT_EQ(meaning_by(rules, 303, "", "Location: /thanks/7\r\n"), Outcome::failed_other);
  EXPECT_EQ(meaning_by(rules, 200, R"({"ok": true})"), Outcome::sold);
  EXPECT_EQ(meaning_by(rules, 200, R"({"ok": "true"})"), Outcome::failed_other);
  EXPECT_EQ(meaning_by(rules, 302, "", "Location: /cart\r\n"), Outcome::sold_out);
  EXPECT_EQ(meaning_by(rules, 201, "<p>Sold out</p>"), Outcome::sold_out);
  EXPECT_EQ(meaning_by(rules, 500, "no stock"), Outcome::sold_out);
  EXPECT_EQ(meaning_by(rules, 500, "other"), Outcome::unknown);
  EXPECT_EQ(meaning_by(rules, 200, R"({"error": {"text": "over the limit"}})"), Outcome::refused);
  EXPECT_THAT(error_of([&] { meaning_by(rules, 200, R"({"ok": true, "note": "no stock"})"); }),
              HasSubstr("fits both sold and sold_out"));
}

TEST(ExchangeText, AStepsNameHasNoQueryAndNoId) {
  EXPECT_EQ(step_name_of({"POST", "https://u:pw@shop/api/v2/orders/17/pay?token=abc"}, {}),
            "POST /api/v2/orders/{id}/pay");
  EXPECT_EQ(step_name_of({"GET", "http://shop/users/bob/cart;jsessionid=abc"}, {"bob"}), "GET /users/{id}/cart");
  EXPECT_EQ(step_name_of({"GET", "http://shop"}, {}), "GET /");
  EXPECT_EQ(step_name_of({"GET", "http://shop/index.php?token=abc&route=cart%2Fadd"}, {}),
            "GET /index.php?route=cart/add");
}

TEST(ExchangeText, SecretFieldsAreFoundByTheirNames) {
  EXPECT_THAT(secret_fields_of(R"({"user": "ann", "password": "hunter2", "token": "{{user.token}}", "n": 1})"),
              testing::ElementsAre("hunter2"));
}

TEST(ExchangeText, ARecordedUrlHasNoLoginOrKey) {
  EXPECT_EQ(without_credentials("https://me:pw@shop/buy?api_key=abc&user={{user}}&token={{env:T}}&n=1"),
            "https://***@shop/buy?api_key=***&user={{user}}&token={{env:T}}&n=1");
}

class OneRequest : public WithShopDatabase {
 protected:
  Ran ask(const HttpServer& service, const std::string& keys, const std::string& flags = "",
          const std::string& top = "") const {
    write("shop.toml", fmt::format(R"({}
      [service]
      url = "{}/buy?user={{{{user}}}}"
      sold = [201, 202]
      sold_out = 409
      reset = ["UPDATE seats SET remain = {{{{stock}}}}", "DELETE FROM tickets"]
      remaining = "SELECT remain FROM seats"
      {})",
                                   top, service.url(), keys));
    return with_database(
        "stockbench run --scenario=shop.toml --threads=1 --requests=3 --stock=2 --settle=0 --yes --format=json " +
        flags);
  }

  static HttpServer selling_to(const std::function<std::string(const WebRequest&)>& owner) {
    return {{}, [owner](const WebRequest& request) { return WebResponse{sell_seat(owner(request)) ? 201U : 409U}; }};
  }

  static constexpr const char* kListOwners = "list_buyers = 'SELECT owner FROM tickets'";
};

TEST_F(OneRequest, TheKeyAndAUsersColumnsAreEscapedForWhereTheyStand) {
  write("users.csv",
        "\xef\xbb\xbfName;Token\r\n\"a \"\"b\"\" & c\";first-token\r\nd;second-token\r\ne;third-token\r\n");
  std::vector<Json> bodies;
  std::vector<std::string> tokens;
  const auto note_request = [&](const WebRequest& request) {
    tokens.push_back(request.header("Token"));
    return bodies.emplace_back(Json::parse(request.body))["name"];
  };
  // The server is a temporary, so its threads have ended before the test reads what they wrote.
  const Ran ran = ask(selling_to(note_request), std::string(kListOwners) + R"(
    headers = { Token = "{{user.token}}" }
    body = '{"name": "{{user.Name}}", "key": "{{key}}"}')",
                      "", "user_data = 'users.csv'");
  ASSERT_EQ(ran.status, 0) << ran.err << ran.out;
  EXPECT_EQ(bodies[0]["name"], "a \"b\" & c");
  EXPECT_THAT(bodies[0]["key"].get<std::string>(), testing::MatchesRegex("[-0-9a-f]{36}"));
  EXPECT_NE(bodies[0]["key"], bodies[1]["key"]);
  EXPECT_THAT(tokens, testing::ElementsAre("first-token", "second-token", "third-token"));
}

TEST_F(OneRequest, AMistakeInAQueryOrAColumnIsFoundBeforeAnyRequest) {
  int requests = 0;
  const HttpServer service({}, [&](const WebRequest&) { return WebResponse{201, std::to_string(++requests)}; });
  const auto error = [&](const std::string& keys, const std::string& top = "") {
    return ask(service, keys, "", top).err;
  };
  EXPECT_THAT(error("list_buyers = 'SELECT nobody FROM tickets'"), HasSubstr("list_buyers: "));
  EXPECT_THAT(error("count_orders = 'SELECT COUNT(*) FROM nowhere'"), HasSubstr("count_orders: "));
  EXPECT_THAT(error("[checks]\nmine = 'SELECT nothing FROM seats'"), HasSubstr("the check \"mine\" cannot run"));
  EXPECT_THAT(error("body = '{{user.tokn}}'"), HasSubstr("needs user_data"));
  EXPECT_THAT(
      error("body = '{{user.tokn}}'", "user_data = { query = 'SELECT 1 AS token UNION SELECT 2 UNION SELECT 3' }"),
      HasSubstr("did you mean 'token'"));
  EXPECT_EQ(requests, 0);
}

TEST_F(OneRequest, CustomersMayHaveIdsOfTheServicesOwn) {
  for (const char* prefix : {"9", "3f2b8c1e-0000-4000-8000-00000000000"}) {
    const HttpServer service = selling_to([&](const WebRequest& request) { return prefix + request.query("user"); });
    const Ran ran = ask(service, kListOwners);
    EXPECT_EQ(ran.first_run()["verdict"], "correct") << ran.out;
    EXPECT_EQ(ran.first_run()["order_rows"], 2);
    EXPECT_THAT(findings_of(ran.first_run()), HasSubstr("only counted"));
  }
}

TEST_F(OneRequest, TheLimitForAUserAlsoHoldsForAnIdOfTheServicesOwn) {
  const Ran ran = ask(selling_to([](const WebRequest&) { return "one-customer"; }), kListOwners, "--per-user=1");
  EXPECT_EQ(ran.first_run()["verdict"], "violated");
  EXPECT_THAT(findings_of(ran.first_run()), HasSubstr("customers has 2 orders with a limit of 1"));
}

TEST_F(OneRequest, StockThatFailedRequestsTookWithNoOrderIsNamed) {
  const HttpServer service({}, [](const WebRequest& request) {
    if (request.query("user") == "1") return WebResponse{sell_seat() ? 201U : 409U};
    shop_connection().run("UPDATE seats SET remain = remain - 1 WHERE remain > 0");
    return WebResponse{500};
  });
  const Ran ran = ask(service, kListOwners);
  EXPECT_EQ(ran.status, 4);
  EXPECT_THAT(findings_of(ran.first_run()), HasSubstr("The stock fell by 2, but the database has 1 order"));
}

TEST_F(OneRequest, NoSecretIsShownFromAFileWithNoFirstLineOrFromACheck) {
  write("users.csv", "ann,first-token\nbob,second-token\ncy,third-token\ndi,fourth-token\n");
  const HttpServer service = selling_to([](const WebRequest&) { return "hunter3"; });
  const Ran no_names = ask(service, "body = '{{user.token}}'", "", "user_data = 'users.csv'");
  EXPECT_THAT(no_names.err, testing::AllOf(HasSubstr("its first line must name"), Not(HasSubstr("first-token"))));
  const Ran checked = ask(service, "[checks]\nmine = 'SELECT owner AS pw FROM tickets'");
  EXPECT_THAT(checked.out, testing::AllOf(HasSubstr("pw = ***"), Not(HasSubstr("hunter3"))));
}

TEST_F(OneRequest, OwnIdsThatLookLikeUsersAreNotBlamedButOneUserWithAllOrdersIs) {
  const HttpServer shifted =
      selling_to([](const WebRequest& request) { return std::to_string(std::stoi(request.query("user")) + 1); });
  const Ran unclear = ask(shifted, kListOwners);
  EXPECT_EQ(unclear.status, 4);
  EXPECT_THAT(findings_of(unclear.first_run()), HasSubstr("ids of its own"));
  EXPECT_EQ(ask(selling_to([](const WebRequest&) { return "1"; }), kListOwners).first_run()["verdict"], "violated");
}

TEST_F(OneRequest, AMissingOrderIsFoundWhateverTheTypeOfTheIds) {
  const HttpServer service = selling_to([](const WebRequest& request) { return "customer-" + request.query("user"); });
  EXPECT_EQ(
      ask(service, "list_buyers = \"SELECT owner FROM tickets WHERE owner <> 'customer-2'\"").first_run()["verdict"],
      "violated");
}

// The first reading is right, so only the 202 can make stockbench see the ticket that is written during that reading.
TEST_F(OneRequest, AfterA202TheDataIsReadUntilItHasSettled) {
  std::jthread worker;
  const HttpServer service({}, [&](const WebRequest&) {
    if (!worker.joinable()) worker = write_ticket_during_the_audit();
    return WebResponse{sell_seat() ? 202U : 409U};
  });
  const Ran ran =
      ask(service, "count_orders = \"SELECT COUNT(*) * GET_LOCK('audit', 60) FROM tickets\"", "--settle=100ms");
  EXPECT_EQ(ran.first_run()["order_rows"], 3) << ran.out;
}

TEST_F(OneRequest, WhenNothingIsAnsweredTheDatabasesWaitsAreShown) {
  std::optional<MysqlConnection> holder;
  const auto hold_a_lock = [&](const WebRequest&) {
    if (holder) return WebResponse{500};
    holder.emplace(Address{.socket = test_servers().mysql().address().socket, .user = "root", .database = "shop"});
    holder->run("BEGIN");
    holder->run("SELECT * FROM seats FOR UPDATE");
    return WebResponse{500};
  };
  const Ran ran = ask(HttpServer({}, hold_a_lock), "");
  holder.reset();
  EXPECT_EQ(ran.status, 4);
  EXPECT_THAT(findings_of(ran.first_run()), HasSubstr("The service served no buyer"));
  EXPECT_THAT(findings_of(ran.first_run()), HasSubstr("1 open transaction"));
}

TEST_F(OneRequest, TheResultSaysWhatWasTestedAndHoldsNoSecret) {
  write("users.csv", "mail\nann@shop.test\nbob@shop.test\ncy@shop.test\n");
  const HttpServer service(
      {}, [](const WebRequest& request) { return WebResponse{400, request.body + request.header("Token")}; });
  const Ran ran = ask(service, "headers = { Token = '{{env:TOKEN}}' }\nbody = 'mail={{user.mail}}'",
                      "--output=out --report --show-sql", "description = 'The spring sale.'\nuser_data = 'users.csv'");
  const std::string result = read("out/result.json");
  for (const std::string& part : {service.url() + "/buy?user={{user}}", std::string("SELECT remain FROM seats"),
                                  std::string("The spring sale.")}) {
    EXPECT_THAT(result, HasSubstr(part));
  }
  const std::string all = ran.out + ran.err + result + read("out/runs.csv") + read("out/report.html");
  EXPECT_THAT(all, HasSubstr("mail=***"));
  EXPECT_THAT(all, Not(testing::ContainsRegex("hunter2|shop\\.test")));
}

TEST_F(OneRequest, ACaseCanHaveItsOwnUrl) {
  const HttpServer right = selling_to([](const WebRequest&) { return ""; });
  const HttpServer broken({}, [](const WebRequest&) { return WebResponse{201}; });
  const Ran ran = ask(right, fmt::format("[[case]]\nname = 'old'\n[[case]]\nname = 'new'\nurl = '{}'", broken.url()));
  EXPECT_EQ(ran.json()["runs"][0]["verdict"], "correct") << ran.err;
  EXPECT_EQ(ran.json()["runs"][1]["verdict"], "violated");
}

}  // namespace
}  // namespace stockbench
