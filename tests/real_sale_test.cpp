// The settings that describe a real sale, against arithmetic. A slow machine cannot break any of these bounds.
#include "harness.h"
#include "session/rate_bracket.h"

namespace stockbench {
namespace {

TEST(CommitDelay, OneRowAllowsOneSaleForEachDelay) {
  const std::string load = "threads=8 requests=16 stock=16 commit-delay=10ms";
  for (const char* strategy : {"atomic", "pessimistic-write", "examples/for-update.lua"}) {
    const Json run = race(strategy, load);
    EXPECT_EQ(run["verdict"], "correct") << strategy;
    EXPECT_LE(run["sales_per_second"], 100) << strategy;
    EXPECT_GE(run["commit_delay_slept_ms"], 10) << strategy;
  }
  EXPECT_LE(race("redis-fenced", load)["sales_per_second"], 50) << "it also commits its token";
}

using CommitDelayInScript = WithScript;

TEST_F(CommitDelayInScript, AWriteOutsideATransactionHoldsItsLockToo) {
  const Json sold = run(R"(function purchase()
      return execute("UPDATE stock SET remain = remain - 1 WHERE remain > 0") == 1 and "sold" or "sold_out"
    end)",
                        "orders=off threads=8 requests=16 stock=16 commit-delay=10ms");
  EXPECT_EQ(sold["verdict"], "correct");
  EXPECT_LE(sold["sales_per_second"], 100);
}

TEST_F(CommitDelayInScript, OnlyACommitThatWroteIsDelayed) {
  const Json nothing = run(R"(function purchase()
      begin() execute("UPDATE stock SET remain = remain + 1") rollback()
      begin() query("SELECT remain FROM stock FOR UPDATE") execute("UPDATE stock SET remain = 1 WHERE id = 9") commit()
      return "sold_out"
    end)",
                           "orders=off stock=0 commit-delay=10ms");
  EXPECT_TRUE(nothing["commit_delay_slept_ms"].is_null());
}

TEST_F(CommitDelayInScript, AFailedWriteLeavesNoTransactionOpen) {
  const Json sold = run(R"lua(function purchase()
      assert(not pcall(execute, "INSERT INTO stock (id, remain) VALUES (1, 0)"))
      execute("UPDATE stock SET remain = remain - 1")
      return "sold"
    end)lua",
                        "orders=off commit-delay=1ms");
  EXPECT_EQ(sold["verdict"], "correct") << findings_of(sold);
}

TEST(RedisRtt, ItReplacesRttForRedisAlone) {
  const std::string load = "threads=4 requests=8 stock=8 ";
  const Json far = race("redis-counter", load + "redis-rtt=5ms");
  EXPECT_GE(far["time_redis_ms"].get<double>() * 8, 5 * far["redis_commands"].get<double>());
  EXPECT_GE(far["redis_rtt_slept_ms"], 5);
  EXPECT_TRUE(far["rtt_slept_ms"].is_null());
  const Json near = race("redis-counter", load + "rtt=1ms redis-rtt=0");
  EXPECT_TRUE(near["redis_rtt_slept_ms"].is_null());
  EXPECT_GE(near["rtt_slept_ms"], 1);
  EXPECT_GE(race("redis-counter", load + "rtt=2ms")["redis_rtt_slept_ms"], 2);
}

TEST(Ramp, ArrivalsRiseEvenlyToTheRate) {
  const Settings settings = cell_of("atomic", "rate=10000 ramp=4s duration=6s stock=1").settings;
  std::array<double, 6> in_second{};
  Arrivals arrivals(settings);
  for (int64_t left = Requests(settings).count(); left > 0; --left)
    ++in_second.at(static_cast<size_t>(arrivals.next() / 1s));
  const std::array<double, 6> expected = {1250, 3750, 6250, 8750, 10000, 10000};
  for (size_t second = 0; second < expected.size(); ++second)
    EXPECT_NEAR(in_second[second], expected[second], 4 * std::sqrt(expected[second])) << second;

  EXPECT_GE(race("atomic", "rate=2000/s ramp=200ms requests=200")["seconds"], 0.17) << "200 arrivals take about 0.2 s";
  EXPECT_THAT(error_of([] { cell_of("atomic", "rate=800 ramp=10s"); }), HasSubstr("would end during the ramp"));
  EXPECT_THAT(error_of([] { cell_of("atomic", "ramp=1s"); }), HasSubstr("ramp needs rate"));
  EXPECT_THAT(error_of([] { cell_of("atomic", "rate=5 ramp=2s duration=1s stock=1"); }),
              HasSubstr("longer than duration"));
}

// Gives the rates in the order in which they were tried.
std::vector<double> rates_tried(double estimate, const std::function<bool(double)>& is_sustained) {
  RateBracket bracket(estimate, 2);
  std::vector<double> rates;
  std::map<double, int> lead_of_good_runs;
  while (const std::optional<double> rate = bracket.next()) {
    rates.push_back(*rate);
    const bool is_good = is_sustained(*rate);
    lead_of_good_runs[*rate] += is_good ? 1 : -1;
    bracket.note(*rate, is_good, lead_of_good_runs[*rate] > 0);
  }
  return rates;
}

RC_GTEST_PROP(RateBracketProperty, ItFindsTheCapacityToATenthDespiteOneStall, ()) {
  const double capacity = std::pow(10, *rc::gen::inRange(0, 600) / 100.0);
  const double estimate = capacity * std::pow(2, *rc::gen::inRange(-50, 30) / 10.0);
  int runs_until_stall = *rc::gen::inRange(0, 20);
  const std::vector<double> rates =
      rates_tried(estimate, [&](double rate) { return runs_until_stall-- != 0 && rate <= capacity; });
  double highest = 0;
  for (const double rate : rates) highest = rate <= capacity ? std::max(highest, rate) : highest;
  RC_ASSERT(1.1 * highest >= capacity);
  RC_ASSERT(std::ranges::count(rates, highest) >= 2);
  RC_ASSERT(rates.size() <= 25U);
}

TEST(RateBracket, ItFollowsItsExampleAndGivesUpOnALimitThatNoRateKeeps) {
  EXPECT_THAT(rates_tried(80, [](double rate) { return rate <= 100; }),
              testing::ElementsAre(80, 96, 138, 115, 105, 96, 105));
  EXPECT_LT(rates_tried(80, [](double) { return false; }).size(), 10U);
}

using AutoRate = InFolder;

TEST_F(AutoRate, ItRunsForATimeWhateverTheCountAndKeepsAScriptsStock) {
  const fs::path script = write("mine.lua", "defaults = { stock = 7 } function purchase() return 'sold_out' end");
  const Plan plan = make_plan({}, {{script}, {{SettingId::rate, {kAutoRate}}, {SettingId::requests, {200}}}}, 1);
  EXPECT_THAT(plan.warnings, testing::Contains(HasSubstr("requests has no effect with rate=auto")));
  EXPECT_GE(plan.cells.at(0).settings.duration, 2s);
  EXPECT_EQ(plan.cells.at(0).settings.stock, 7);
}

TEST_F(AutoRate, ATenMillisecondCommitAllowsAboutAHundredArrivals) {
  const Ran ran =
      stockbench("run --strategy=atomic --rate=auto --commit-delay=10ms --duration=1s --threads=20 --format=json");
  ASSERT_EQ(ran.status, 0) << ran.err;
  const Json cells = ran.json()["summary"];
  const double capacity = cells[0]["capacity"];
  EXPECT_LT(capacity, 130) << "in 1 s, a backlog of 100 ms allows a tenth more than 100, and chance some more";
  double next_higher = 1e9;
  for (const Json& cell : cells) {
    EXPECT_LE(cell["sales_per_second"], 100);
    if (cell["rate"] > capacity) next_higher = std::min(next_higher, cell["rate"].get<double>());
    EXPECT_TRUE(cell["rate"] != capacity || cell["repeats"] >= 2);
  }
  EXPECT_LE(next_higher, 1.1 * capacity);
}

TEST_F(AutoRate, ItFailsIfNoRateKeepsTheLimitsOrTheDataBreaks) {
  write("sale.toml",
        "[limits]\nlatency_p99_ms = { max = 1 }\n[settings]\nrate = 'auto'\nduration = '1s'\nthreads = 4\n");
  const Ran slow = stockbench("run --scenario=sale.toml --strategy=atomic --rtt=1ms --search=off");
  EXPECT_EQ(slow.status, 1) << slow.err;
  EXPECT_THAT(slow.out, testing::StartsWith("Failed: atomic"));
  EXPECT_THAT(slow.out, HasSubstr("Capacity of atomic: below"));

  write("gift.lua", "function purchase() sleep(60) return 'sold' end");
  const Ran broken = stockbench("run --scenario=sale.toml --strategy=gift.lua --orders=off");
  EXPECT_EQ(broken.status, 1) << broken.err;
  EXPECT_THAT(broken.out, testing::StartsWith("Failed: gift.lua is violated"));
  EXPECT_THAT(stockbench("run --strategy=atomic --rate=auto,5").err, HasSubstr("auto with other values"));
  EXPECT_THAT(stockbench("run --strategy=atomic --rate=auto --against=batched").err, HasSubstr("not auto"));
  EXPECT_THAT(stockbench("run --strategy=atomic --rate=auto --fault=kill-instance").err, HasSubstr("not auto"));
  EXPECT_THAT(stockbench("run --strategy=atomic --rate=auto --duration=1s --ramp=1s").err,
              HasSubstr("at the full rate"));
}

}  // namespace
}  // namespace stockbench
