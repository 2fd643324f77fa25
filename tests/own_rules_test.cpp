// A script's checks, its list of orders, and its sales of part of the quantity.
#include "harness.h"

namespace stockbench {
namespace {

using OwnRules = WithScript;

// Request 2 is refused, so the table's own ids differ from those of the requests. `params.fault` is one more statement.
std::string shop_listing(std::string_view columns) {
  return fmt::format(R"lua(
    function setup()
      execute([[CREATE TABLE sales (id INT AUTO_INCREMENT PRIMARY KEY, request INT, uuid CHAR(36), buyer INT,
        email VARCHAR(20), units INT DEFAULT 1, status CHAR(9) DEFAULT 'paid')]])
    end
    function list_orders() return query("SELECT {} FROM sales WHERE status = 'paid'") end
    function purchase(r)
      if r.id == 2 then return "failed" end
      execute("UPDATE stock SET remain = remain - 1")
      execute("INSERT INTO sales (request, uuid, buyer, email) VALUES (?, ?, ?, ?)", r.id, r.key, r.user, "u" .. r.user)
      if r.id == 3 and params.fault then execute(params.fault) end
      return "sold"
    end
    function cancel(r)
      execute("UPDATE sales SET status = 'cancelled' WHERE uuid = ?", r.order_key)
      execute("UPDATE stock SET remain = remain + 1")
      return "cancelled"
    end)lua",
                     columns);
}

class EachListing : public WithScript, public testing::WithParamInterface<const char*> {};

TEST_P(EachListing, PassesRightOrdersAndFindsWrongOnes) {
  write("users.csv", "email,rank\nu1,8\nu2,7\nu3,6\nu4,5\nu5,4\nu6,3\nu7,2\nu8,1\n");
  const std::string script = "user_data = 'users.csv'" + shop_listing(GetParam());
  const Json right = run(script, "requests=8 stock=9 cancel-share=0.3");
  EXPECT_EQ(right["verdict"], "correct") << findings_of(right);
  EXPECT_GT(right["cancelled"], 0);
  EXPECT_THAT(findings_of(right), Not(HasSubstr("not audited")));

  const Json missing = run(script, "requests=3 stock=9 @fault=DELETE+FROM+sales+LIMIT+1");
  EXPECT_EQ(missing["missing_orders"], 1) << findings_of(missing);
  const Json repeated =
      run(script,
          "requests=3 stock=9 "
          "@fault=INSERT+INTO+sales+(request,uuid,buyer,email)+SELECT+request,uuid,buyer,email+FROM+sales+LIMIT+1");
  EXPECT_EQ(repeated["verdict"], "violated");
}

INSTANTIATE_TEST_SUITE_P(OwnRules, EachListing,
                         testing::Values("request AS id", "UPPER(uuid) AS `KEY`, id, buyer AS user", "uuid AS id",
                                         "UNHEX(REPLACE(uuid, '-', '')) AS `key`", "id, buyer AS user",
                                         "email AS user, units AS quantity"));

TEST_F(OwnRules, IdsThatAreNotTheRequestsAreNoViolationAndNoPass) {
  for (const char* columns : {"id", "LEFT(SHA2(uuid, 256), 32) AS `key`", "uuid AS `key`, buyer + 100 AS user"}) {
    const Json unclear = run(shop_listing(columns), "requests=3 stock=9");
    EXPECT_EQ(unclear["verdict"], "inconclusive") << columns;
    EXPECT_THAT(findings_of(unclear), HasSubstr("list_orders()"));
  }
}

TEST_F(OwnRules, AListedOrderMustRecordItsOwnPurchase) {
  for (const char* columns :
       {"uuid AS `key`, 2 AS quantity", "buyer AS user, 2 AS quantity", "request AS id, 1 AS user",
        "request AS id, 2 AS product", "buyer AS user, 2 AS product"}) {
    EXPECT_EQ(run(shop_listing(columns), "requests=3 stock=9")["verdict"], "violated") << columns;
  }
}

TEST_F(OwnRules, ThePerUserLimitHoldsOnAnyTable) {
  const Json twice = run(shop_listing("buyer AS user"), "requests=3 stock=9 users=1 per-user=1 orders=off");
  EXPECT_EQ(twice["duplicates"], 1);
}

TEST_F(OwnRules, AFailedCheckShowsItsNameAndFirstRows) {
  const std::string script =
      R"(checks = { ["few sales"] = "SELECT request, NULL AS x FROM sales ORDER BY 1;", fine = "SELECT 1 FROM sales WHERE 0" })" +
      shop_listing("uuid AS id");
  const Json failed = run(script, "requests=9 stock=9");
  EXPECT_EQ(failed["verdict"], "violated");
  EXPECT_EQ(failed["failed_checks"], 1);
  EXPECT_THAT(findings_of(failed),
              HasSubstr(R"(\"few sales\" returned more than 5 rows: (request = 1, x = NULL), (request = 3)"));
  EXPECT_EQ(failed["order_rows"], 8) << "the limit on a check's rows is for checks alone";
  EXPECT_THAT(text_of(explore(script)), HasSubstr("few sales"));
}

TEST_F(OwnRules, AMistakeShowsBeforeTheRace) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"checks = { mine = 'SELECT nope FROM stock' }", "the check \"mine\" cannot run: MySQL error 1054"},
      {"checks = { mine = 'DELETE FROM stock' }", "it must be a SELECT"},
      {"checks = { mine = 'SELECT 1 FROM stock; DELETE FROM stock' }", "it must be one statement"},
      {"checks = { mine = 'SELECT 1 FROM mysql.user' }", "outside this run's own schema"},
      {"checks = { mine = 'SELECT remain INTO @x FROM stock' }", "cannot have INTO"},
      {"checks = { mine = 'SELECT id FROM stock' }", "before any sale"},
      {"checks = { 'SELECT 1' }", "give each query a name"},
      {R"(checks = { mine = 'SELECT take()' } function setup()
          execute("CREATE FUNCTION take() RETURNS INT DETERMINISTIC BEGIN DELETE FROM stock; RETURN 1; END") end)",
       "READ ONLY"},
      {"function list_orders() return query('SELECT nope FROM stock') end", "mine.lua:1: MySQL error 1054"},
      {"function list_orders() return query('SELECT remain FROM stock') end", "no `id`, `key` or `user`"},
      {"function list_orders() end", "must return a list of rows"},
  };
  for (const auto& mistake : mistakes) {
    const std::string script =
        std::string(mistake.first) + " function purchase() error('the race began: FROM stock') end";
    EXPECT_THAT(error_of([&] { run(script); }), HasSubstr(mistake.second));
  }
}

TEST_F(OwnRules, TheAuditReadsOneSnapshot) {
  // The job moves a unit between two rows without end, and remaining() is slow between its readings of them.
  const Json moving = run(R"lua(
    checks = { whole = "SELECT 1 FROM bins HAVING SUM(units) <> 0" }
    function setup() execute("CREATE TABLE bins SELECT 1 AS id, 0 AS units UNION SELECT 2, 0") end
    function background() execute("UPDATE bins SET units = units + IF(id = 1, 1, -1)") end
    function remaining()
      local first = query("SELECT units, SLEEP(0.01) FROM bins WHERE id = 1")[1][1]
      commit()
      return first + query("SELECT units FROM bins WHERE id = 2")[1][1] + query("SELECT remain FROM stock")[1][1]
    end
    function purchase() execute("UPDATE stock SET remain = remain - 1") return "sold" end)lua",
                          "settle=100ms timeout=5s");
  EXPECT_EQ(moving["verdict"], "correct") << findings_of(moving);
}

TEST_F(OwnRules, WhatIsNotAuditedStandsBesideTheVerdict) {
  write("shop.sql", "CREATE TABLE orders (seat INT)");
  const std::string purchase = " function purchase() execute('INSERT INTO orders VALUES (1)') return params.answer end";
  const std::string checked =
      "schema = 'shop.sql' checks = { none = 'SELECT 1 FROM orders WHERE seat > 1' }" + purchase;
  const Json sold = run(checked, "@answer=sold");
  EXPECT_EQ(sold["verdict"], "correct");
  EXPECT_THAT(findings_of(sold),
              testing::AllOf(HasSubstr("Its stock is not audited"), HasSubstr("Its orders are not audited")));
  EXPECT_EQ(run(checked, "@answer=sold_out")["verdict"], "inconclusive");

  write("mine.lua", "schema = 'shop.sql'" + purchase);
  EXPECT_THAT(stockbench("run --strategy=mine.lua").err, HasSubstr("nothing would be judged"));
}

constexpr const char* kGiftCard = R"lua(
  function setup() execute("CREATE TABLE payments (id INT PRIMARY KEY, amount DECIMAL(6, 2))") end
  function list_orders() return query("SELECT id, amount AS quantity FROM payments") end
  function purchase(r)
    begin()
    local amount = math.min(query("SELECT remain FROM stock FOR UPDATE")[1][1], r.quantity)
    if amount == 0 then return "sold_out" end
    execute("UPDATE stock SET remain = remain - ?", amount)
    execute("INSERT INTO payments VALUES (?, ?)", r.id, amount)
    commit()
    return "sold", { quantity = tonumber(params.claim) or amount + 0.0 }
  end
  function cancel(r)
    begin()
    execute("UPDATE stock SET remain = remain + ?", r.quantity)
    execute("DELETE FROM payments WHERE id = ?", r.order)
    commit()
    return "cancelled"
  end)lua";

TEST_F(OwnRules, ASaleCanTakePartOfTheQuantityAndItsCancellationGivesThatBack) {
  const Json right = run(kGiftCard, "threads=4 requests=60 stock=25 quantity=10 cancel-share=0.3");
  EXPECT_EQ(right["verdict"], "correct") << findings_of(right);
  EXPECT_EQ(explore(kGiftCard, "quantity=10").verdict(), Verdict::correct);
  EXPECT_EQ(run(kGiftCard, "stock=15 quantity=10 @claim=10")["verdict"], "violated");
  for (const char* claim : {"0", "11", "2.5"}) {
    EXPECT_THAT(error_of([&] { run(kGiftCard, std::string("quantity=10 @claim=") + claim); }),
                HasSubstr("from 1 to 10"));
  }
}

TEST_F(OwnRules, FailedIsNotRetriedAndPromisesThatNothingChanged) {
  const Json declined = run(shop_listing("uuid AS id"), "requests=3 stock=9 max-retries=5");
  EXPECT_EQ(declined["verdict"], "correct");
  EXPECT_EQ(std::pair(declined["failed_other"], declined["retries"]), std::pair(Json(1), Json(0)));
  EXPECT_EQ(run("function purchase() execute('UPDATE stock SET remain = remain - 1') return 'failed' end")["verdict"],
            "violated");
  EXPECT_EQ(run("function purchase() return 'failed' end")["verdict"], "inconclusive");
}

}  // namespace
}  // namespace stockbench
