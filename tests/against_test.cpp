#include "measure/timings.h"
#include "session/cell_sizes.h"
#include "with_service.h"

// These assert no timing. A slow side sleeps, and a wide threshold keeps noise from deciding anything.

namespace stockbench {
namespace {

using testing::AllOf;

class AgainstAScript : public InFolder {
 protected:
  // `extra` runs under the lock.
  void write_script(const std::string& name, const std::string& extra) const {
    fs::create_directories((folder() / name).parent_path());
    write(name, fmt::format(R"lua(function purchase(r)
        begin()
        if query("SELECT remain FROM stock WHERE id = 1 FOR UPDATE")[1].remain < 1 then return "sold_out" end
        {}
        execute("UPDATE stock SET remain = remain - 1 WHERE id = 1")
        commit()
        return "sold"
      end)lua",
                            extra));
  }

  Ran run(const std::string& flags) const {
    return stockbench("run --strategy=buy.lua --against=main/buy.lua --orders=off --threads=2 --search=off " + flags);
  }
};

TEST_F(AgainstAScript, FindsASlowerOneAndStoresAndDrawsThePairs) {
  write_script("main/buy.lua", "");
  write_script("buy.lua", "query('SELECT SLEEP(0.02)')");
  const Ran ran = run("--requests=4 --stock=4 --format=markdown --output=out --report");
  ASSERT_EQ(ran.status, 1) << ran.err << ran.out;
  EXPECT_THAT(ran.out, testing::StartsWith("### stockbench: failed\n\n**Failed: buy.lua is worse than main/buy.lua"));
  EXPECT_THAT(ran.out, HasSubstr("statements/sale | 4.00 | 5.00 | +1.00"));

  const Json against = Json::parse(read("out/result.json"))["against"];
  EXPECT_EQ(against["runs"][0]["verdict"], "correct");
  std::set<std::string> first_sides;
  for (const Json& pair : against["cells"][0]["pairs"]) first_sides.insert(text_in(pair, "first"));
  EXPECT_EQ(first_sides, (std::set<std::string>{"base", "new"}));
  EXPECT_THAT(read("out/pairs-1.svg"), HasSubstr("Each pair of slices: buy.lua"));
  EXPECT_THAT(read("out/report.html"), HasSubstr("Failed: buy.lua is worse than main/buy.lua"));

  const Ran again = shell("stockbench compare out --format=markdown");
  EXPECT_EQ(again.status, 1);
  EXPECT_EQ(again.out, ran.out);

  Json stalled = Json::parse(read("out/result.json"));
  Json& pairs = stalled["against"]["cells"][0]["pairs"];
  stalled["against"]["cells"][0]["ending"] = "budget";
  pairs[0]["base"]["seconds"] = 1000;
  for (int copy = 0; copy < 50; ++copy) pairs.push_back(Json(pairs[1]));
  write("stalled.json", dumped(stalled));
  EXPECT_THAT(shell("stockbench compare stalled.json").out, HasSubstr("that of a typical pair"));
  write("damaged.json", replaced(read("out/result.json"), R"("base_runs":[0])", R"("base_runs":[7])"));
  EXPECT_THAT(shell("stockbench compare damaged.json").err, HasSubstr("names a run that is not there"));
}

TEST_F(AgainstAScript, PassesAFasterOneButNotWithTooFewPairs) {
  write_script("main/buy.lua", "sleep(20)");
  write_script("buy.lua", "");
  const Ran faster = run("--requests=4 --stock=4 --threshold=45 --budget=20s");
  EXPECT_EQ(faster.status, 0) << faster.err << faster.out;
  const Ran hurried = run("--requests=8 --stock=8 --budget=1s");
  EXPECT_EQ(hurried.status, 4);
  EXPECT_THAT(hurried.out, AllOf(HasSubstr("fitted in the budget"), Not(HasSubstr("No regression"))));
}

// The whole run has seed 1, which does not draw this fault. Each slice has another seed.
TEST_F(AgainstAScript, EverySliceIsAudited) {
  write_script("main/buy.lua", "");
  write_script("buy.lua", "if r.id == 1 and math.random(5) == 2 then commit() return 'sold' end");
  const Ran ran = run("--requests=4 --stock=4 --threshold=90 --budget=10s --format=json");
  EXPECT_EQ(ran.status, 1) << ran.err;
  EXPECT_EQ(ran.json()["runs"][0]["verdict"], "correct");
  EXPECT_EQ(ran.json()["runs"][1]["lost_updates"], 1);
  EXPECT_THAT(dumped(ran.json()["comparison"]), HasSubstr("The verdict went from correct to violated"));
}

TEST_F(AgainstAScript, ALimitOnACountHoldsInEverySlice) {
  write_script("main/buy.lua", "");
  write_script("buy.lua", "if r.id == 1 and math.random(5) == 2 then return 'failed' end");
  write("limits.toml", "[limits]\nfailed = { max = 0 }\n[[case]]\nstrategy = 'buy.lua'");
  const Ran ran = run("--scenario=limits.toml --requests=4 --stock=3 --threshold=90 --budget=6s --output=out");
  EXPECT_THAT(ran.out, HasSubstr("failed is 1, above its limit of 0")) << ran.err;
  EXPECT_EQ(shell("stockbench compare out").status, 1);
}

TEST_F(AgainstAScript, BothSidesGetTheNewSidesLoad) {
  const fs::path old =
      write("old.lua", "defaults = { threads = 3, stock = 5, backoff = '1s' } function purchase() end");
  const Plan plan = make_plan({}, {{"optimistic"}}, {}, BaseChoice::of(old));
  EXPECT_EQ(plan.base_cells[0].settings.threads, plan.cells[0].settings.threads);
  EXPECT_EQ(plan.base_cells[0].settings.stock, plan.cells[0].settings.stock);
  EXPECT_EQ(plan.base_cells[0].settings.backoff, 1s);
}

using AgainstABuild = InFolder;

TEST_F(AgainstABuild, RunsInItsOwnProcessOnTheSameServersAndLeavesNothing) {
  write("other", "#!/bin/sh\necho \"$@\" $STOCKBENCH_MYSQL >>calls; exec stockbench \"$@\"\n");
  const std::string before = contents_of(test_admin());
  const Ran ran = shell_with_servers(
      "chmod +x other; stockbench run --strategy=redis-counter --against=./other --threads=2 --requests=20 "
      "--search=off --budget=1s --threshold=90 --format=json");
  ASSERT_THAT(ran.status, testing::AnyOf(0, 4)) << ran.err;
  EXPECT_EQ(read("calls"), "base-side\n");
  EXPECT_EQ(ran.json()["against"]["runs"][0]["sold"], 10);
  EXPECT_GT(ran.json()["against"]["runs"][0]["redis_commands"], 0);
  EXPECT_EQ(contents_of(test_admin()), before);
}

TEST_F(AgainstABuild, ACellThatItLacksIsNotPassed) {
  write("buy.lua", read_file(fs::path(SOURCE_FOLDER) / "examples/for-update.lua", 1 << 20));
  write("other", "#!/bin/sh\ncd / && exec stockbench \"$@\"\n");
  const Ran ran = shell_with_servers(
      "chmod +x other; stockbench run --strategy=buy.lua --against=./other --threads=2 --requests=4 --search=off");
  EXPECT_EQ(ran.status, 4) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("There is nothing to compare it with."));
}

TEST_F(AgainstABuild, BadInputNamesItsCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"--against=atomik", "did you mean 'atomic'"},
      {"--against=missing.lua", "cannot read missing.lua"},
      {"--against=../main/stockbench", "does not exist"},
      {"--against=/bin/true", "is not a stockbench"},
      {"--against=http://user:hunter2@127.0.0.1:1", "needs a scenario with a [service] table"},
      {"--against=user:hunter2@127.0.0.1:1", "does not exist"},
      {"--against=slotted --slots=2,4", "only slotted uses slots"},
      {"--against=atomic --repeat=3", "--budget and not --repeat"},
      {"--against=atomic --baseline=x.json", "not both"},
      {"--against=atomic --budget=2h", "budget"},
      {"--budget=5s", "--budget needs --against"}};
  for (const auto& [flags, cause] : cases) {
    const Ran ran = stockbench(std::string("run --strategy=atomic ") + flags);
    EXPECT_EQ(ran.status, 2) << flags;
    EXPECT_THAT(ran.err, AllOf(HasSubstr(cause), Not(HasSubstr("hunter2")))) << flags;
  }
}

using AgainstAService = WithShopDatabase;

TEST_F(AgainstAService, OneThatBeganToFailIsARegression) {
  const auto shop_that_fails = [](bool sometimes) {
    return [sometimes](const WebRequest& request) -> WebResponse {
      if (request.path != "/buy") return {404};
      if (sometimes && request.query("user") == "2") return {500};
      return {sell_seat() ? 201U : 409U};
    };
  };
  const HttpServer base({}, shop_that_fails(false));
  const HttpServer head({}, shop_that_fails(true));
  write("shop.toml", fmt::format(R"([service]
      url = "{}/buy?user={{{{user}}}}"
      sold = 201
      sold_out = 409
      reset = "UPDATE seats SET remain = {{{{stock}}}}"
      remaining = "SELECT remain FROM seats")",
                                 head.url()));
  const std::string run = "stockbench run --scenario=shop.toml --threads=2 --requests=4 --stock=9 --settle=0 --yes ";
  const Ran ran =
      with_database(run + "--budget=12s --output=out --against='" + base.url() + "/buy?user={{user}}&api_key=hunter3'");
  EXPECT_THAT(read("out/result.json") + ran.out + ran.err, Not(HasSubstr("hunter3")));
  EXPECT_EQ(ran.status, 1) << ran.err << ran.out;
  EXPECT_THAT(ran.out,
              AllOf(HasSubstr("Failed: the service is worse"), HasSubstr("The failed share went from 0% to 25.0%")));
  EXPECT_THAT(with_database(run + "--against=" + head.url()).err, HasSubstr("the service's own URL"));
  EXPECT_THAT(with_database(run + "--against=atomic").err, HasSubstr("give that one's URL"));
}

double steady_speed_of(const std::vector<std::pair<Nanos, Nanos>>& sales) {
  std::vector<Record> records;
  for (const auto& [arrived, answered] : sales) {
    Record& record = records.emplace_back(Record{arrived, arrived, answered});
    record.outcome = Outcome::sold;
    record.set(Flag::started);
  }
  const HistoryView history{records, {}};
  return steady_sales_per_second(history, Timings::of(history)).value();
}

TEST(SteadyThroughput, LeavesOutTheLastBackoffsButNoStall) {
  std::vector<std::pair<Nanos, Nanos>> sales;
  for (int sale = 0; sale < 100; ++sale) sales.emplace_back(sale * 10ms, (sale + 1) * 10ms);
  for (int sleeper = 1; sleeper <= 7; ++sleeper) sales.emplace_back(0s, 1s + sleeper * 100ms);
  EXPECT_DOUBLE_EQ(steady_speed_of(sales), 100);
  sales.resize(100);
  sales.back().second = 2s;
  EXPECT_LT(steady_speed_of(sales), 51);

  std::vector<std::pair<Nanos, Nanos>> waves;
  for (int sale = 0; sale < 50; ++sale) waves.emplace_back(sale / 10 * 200ms + 1ns, (sale / 10 + 1) * 200ms);
  EXPECT_DOUBLE_EQ(steady_speed_of(waves), 50);
}

// A whole run of 1.5 s with 3,000 requests. They took `usual_ms` each, but the slowest 1% may have taken longer.
Values slice_of(const Cell& cell, double usual_ms, double slowest_ms = 0) {
  Run run;
  run.settings[SettingId::requests] = 3000;
  run.measures[Column::seconds] = 1.5;
  for (const double share : kLatencyShares)
    run.evidence.latency_curve_ms.push_back(share > 0.99 ? std::max(usual_ms, slowest_ms) : usual_ms);
  return CellSizes(cell, cell, 60s).slice({run, run}, {}, 10ms);
}

TEST(CellSizes, ASliceIsLongAgainstTheSlowestRequests) {
  const Cell timed = cell_of("atomic", "threads=8 duration=1500ms stock=1000000");
  EXPECT_EQ(timed.with(slice_of(timed, 2)).settings.duration, 30ms);
  EXPECT_EQ(timed.with(slice_of(timed, 100)).settings.duration, 400ms);
  EXPECT_EQ(timed.with(slice_of(timed, 500)).settings.duration, 1500ms);
  EXPECT_EQ(timed.with(slice_of(timed, 2, 150)).settings.duration, 600ms) << "buyers spend much time in a backoff";
  EXPECT_EQ(timed.with(slice_of(timed, 2, 40)).settings.duration, 30ms) << "a noisy machine delays a few requests";

  const Cell counted = cell_of("atomic", "threads=8 requests=3000 stock=600 users=1500");
  const Settings slice = counted.with(slice_of(counted, 25)).settings;
  EXPECT_EQ(std::tuple(slice.requests, slice.stock, slice.users), std::tuple(200, 100, 100));
  const Cell script = cell_of("examples/for-update.lua", "threads=8 requests=3000 stock=600");
  EXPECT_EQ(script.with(slice_of(script, 25)).settings.stock, 600) << "its set-up may have a fixed stock";
  EXPECT_TRUE(slice_of(cell_of("atomic", "requests=3000 fault=kill-instance"), 2).empty());
}

TEST(CellSizes, AWholeRunThatCanSellOutStillDoes) {
  stockbench::Run pilot;
  pilot.settings[SettingId::requests] = 50;
  pilot.measures[Column::seconds] = 0.1;
  const auto whole_of = [&](const std::string& strategy, const std::string& settings) {
    const Cell cell = cell_of(strategy, settings);
    const Settings whole = cell.with(CellSizes(cell, cell, 60s).whole(pilot)).settings;
    return std::tuple(whole.duration, whole.requests, whole.stock);
  };
  const std::string script = "examples/for-update.lua";
  EXPECT_EQ(whole_of("atomic", "requests=20000"), std::tuple(0s, 5000, 2500));
  EXPECT_EQ(whole_of("atomic", "duration=15s stock=3000"), std::tuple(1500ms, 0, 375));
  EXPECT_EQ(whole_of(script, "requests=20000"), std::tuple(0s, 20000, 10000));
  EXPECT_EQ(whole_of(script, "duration=15s stock=3000"), std::tuple(15s, 0, 3000));
  EXPECT_EQ(whole_of(script, "duration=15s stock=100000"), std::tuple(1500ms, 0, 100000));
}

}  // namespace
}  // namespace stockbench
