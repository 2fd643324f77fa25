#include "harness.h"

namespace stockbench {
namespace {

using Background = WithScript;

// The sale is answered at once, and a worker writes its order later.
constexpr const char* kOutbox = R"lua(
  function setup() execute("CREATE TABLE outbox (id INT PRIMARY KEY, user_id INT)") end
  function purchase(r)
    begin()
    if execute("UPDATE stock SET remain = remain - 1 WHERE id = 1 AND remain > 0") == 0 then return "sold_out" end
    execute("INSERT INTO outbox VALUES (?, ?)", r.id, r.user)
    commit()
    return "sold"
  end
  function background()
    local job = query("SELECT * FROM outbox LIMIT 1")[1]
    if not job then return end
    sleep(tonumber(params.delay) or 0)
    begin()
    if execute("DELETE FROM outbox WHERE " .. (params.delete or "id = ?"), job.id) > 0 then
      execute("INSERT INTO orders VALUES (?, ?, 1, 1)", job.id, job.user_id)
    end
    commit()
  end)lua";

TEST_F(Background, TheRunIsJudgedOnceTheWorkerHasCaughtUp) {
  const Json settled = run(kOutbox, "threads=4 instances=2 requests=20 stock=20 settle=1s @delay=20");
  EXPECT_EQ(settled["verdict"], "correct") << findings_of(settled);
  EXPECT_EQ(settled["order_rows"], 20);
  EXPECT_EQ(settled["sql_statements"], 80) << "the buyers' alone";
  EXPECT_EQ(run(kOutbox, "settle=0 @delay=500")["missing_orders"], 2);
  EXPECT_EQ(cell_of(folder() / "mine.lua", "").settings.settle, 3s);
}

TEST_F(Background, TheSearchRacesItWithTheBuyers) {
  EXPECT_EQ(explore(kOutbox, "users=2").verdict(), Verdict::correct);
  const Exploration found = explore(kOutbox, "@delete=?>0");
  EXPECT_EQ(found.verdict(), Verdict::violated);
  EXPECT_THAT(text_of(found), HasSubstr("\n    background  "));
}

TEST_F(Background, AJobThatActsInFewOfItsRoundsIsNotBlamed) {
  const std::string script = std::string(kOutbox) + R"lua(
    local work, calls = background, 0
    function background()
      calls = calls + 1
      if params.looks then query("SELECT 1") end
      if calls % 10 == 0 then work() end
    end)lua";
  EXPECT_EQ(explore(script, "users=2 stock=2").verdict(), Verdict::correct);
  EXPECT_EQ(explore(script, "users=2 stock=1 @looks=yes").verdict(), Verdict::correct);
  EXPECT_EQ(explore(script, "users=2 stock=2 @delete=?>0").verdict(), Verdict::violated);

  const std::string sleepy =
      std::string(kOutbox) + " local work = background function background() sleep(600) work() work() end";
  EXPECT_EQ(run(sleepy, "settle=200ms")["verdict"], "correct");
}

TEST_F(Background, TheSearchRacesTheJobsOfTwoInstances) {
  const char* script = R"lua(
    function setup() execute("CREATE TABLE jobs (id INT PRIMARY KEY)") end
    function purchase(r) execute("INSERT INTO jobs VALUES (?)", r.id) return "sold" end
    function background()
      local job = query("SELECT id FROM jobs LIMIT 1")[1]
      if job then execute("DELETE FROM jobs WHERE id = ?", job.id) execute("UPDATE stock SET remain = remain - 1") end
    end)lua";
  const std::string settings = "orders=off stock=2 requests=2 instances=";
  EXPECT_NE(explore(script, settings + "1").verdict(), Verdict::violated);
  EXPECT_EQ(explore(script, settings + "2").verdict(), Verdict::violated);
}

TEST_F(Background, ABuyerCanWaitForAWorkerThatBlocksOnItsQueue) {
  const char* script = R"lua(
    function purchase(r)
      redis("RPUSH", key("queue"), r.id)
      return redis("BLPOP", key("answer" .. r.id), 0)[2]
    end
    function background()
      local job = redis("BLPOP", key("queue"), 0)
      if not job then return end
      local sold = execute("UPDATE stock SET remain = remain - 1 WHERE remain > 0") == 1
      redis("RPUSH", key("answer" .. job[2]), sold and "sold" or "sold_out")
    end)lua";
  EXPECT_EQ(run(script, "orders=off threads=4 requests=20 stock=10 settle=0")["verdict"], "correct");
  const Exploration found = explore(script, "orders=off");
  EXPECT_EQ(found.verdict(), Verdict::correct) << text_of(found);
}

TEST_F(Background, AnAbandonedHoldIsNotUndersoldButMustBeFreed) {
  const char* script = R"lua(
    function setup() execute("CREATE TABLE holds (id INT PRIMARY KEY, ends DATETIME(3))") end
    function purchase(r)
      begin()
      if execute("UPDATE stock SET remain = remain - 1 WHERE remain > 0") == 0 then return "sold_out" end
      if r.id == 1 then execute("INSERT INTO holds VALUES (1, " .. (params.ends or "NOW(3) + INTERVAL 200000 MICROSECOND") .. ")") end
      commit()
      return r.id == 1 and "failed" or "sold"
    end
    function background()
      if execute("DELETE FROM holds WHERE ends < NOW(3)") == 1 and not params.leak then
        execute("UPDATE stock SET remain = remain + 1")
      end
    end)lua";
  const Json freed = run(script, "orders=off requests=3 settle=1s");
  EXPECT_EQ(freed["verdict"], "correct") << findings_of(freed);
  EXPECT_EQ(freed["final_stock"], 1);
  EXPECT_EQ(explore(script, "orders=off stock=1 @ends=TIMESTAMPADD(MINUTE,15,NOW())").verdict(), Verdict::correct);
  const Exploration long_hold = explore(script, "orders=off stock=1 @ends=ADDDATE(NOW(),INTERVAL+1+DAY)");
  EXPECT_EQ(long_hold.verdict(), Verdict::correct);
  EXPECT_THAT(text_of(long_hold), HasSubstr("an INTERVAL that is longer than any pause"));
  EXPECT_EQ(explore(script, "orders=off @leak=yes").verdict(), Verdict::violated);
}

TEST_F(Background, DataThatNeverSettlesIsInconclusive) {
  const Json restless = run(R"lua(function purchase() return "sold" end
    function background() execute("UPDATE stock SET remain = remain + 1") end)lua",
                            "orders=off settle=500ms timeout=500ms");
  EXPECT_EQ(restless["verdict"], "inconclusive");
  EXPECT_THAT(findings_of(restless), HasSubstr("still changing"));
}

TEST_F(Background, ItsMistakeNamesItsLine) {
  const char* script = "function purchase() return 'sold_out' end\nfunction background() query('SELECT nope') end";
  EXPECT_THAT(error_of([&] { run(script); }), HasSubstr("mine.lua:2: MySQL error 1054"));
  EXPECT_THAT(error_of([&] { explore(script); }), HasSubstr("mine.lua:2: MySQL error 1054"));
}

}  // namespace
}  // namespace stockbench
