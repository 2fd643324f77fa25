// The search forces every interleaving, so these pin each guarantee without hoping for a race.
#include "harness.h"

namespace stockbench {
namespace {

struct Guarantee {
  std::string strategy;
  std::string settings;
  Verdict verdict;
  std::string evidence = {};
};

void PrintTo(const Guarantee& guarantee, std::ostream* out) { *out << guarantee.strategy << " " << guarantee.settings; }

using Guarantees = testing::TestWithParam<Guarantee>;

TEST_P(Guarantees, HoldOverEverySchedule) {
  const Exploration found = search(GetParam().strategy, GetParam().settings);
  const std::string shown = text_of(found);
  EXPECT_EQ(found.cut_short, "");
  EXPECT_GT(found.counts.schedules, 0);
  EXPECT_EQ(found.verdict(), GetParam().verdict) << shown;
  const auto& witness = found.witness ? found.witness : found.deadlock_witness;
  EXPECT_THAT(witness ? findings_of(witness->schedule.audit) : "", HasSubstr(GetParam().evidence)) << shown;
  if (GetParam().evidence.empty()) {
    EXPECT_EQ(found.counts.deadlocks, 0) << shown;
  }
}

std::vector<Guarantee> guarantees() {
  using enum Verdict;
  const std::string twice = "stock=2 users=1 per-user=1 ";
  const std::string carts = "stock=2 products=2 items=2 ";
  return {
      {"none", "", violated, "both read 1 and both wrote 0"},
      {"none", "products=50", violated, "both read 1"},
      {"none", "write=relative", violated, "bought 2 units from a stock of 1"},
      {"none", "isolation=read-uncommitted", violated, "No lock was held"},
      {"none", "isolation=read-committed", violated, "No lock was held"},
      {"none", "isolation=serializable", undersold, "lock upgrade"},
      {"synchronized", "", correct},
      {"synchronized", "instances=2", violated, "the mutex of its own instance"},
      {"synchronized", "lock-scope=inside", violated, "released before COMMIT"},
      {"pessimistic-read", "", undersold, "lock upgrade"},
      {"pessimistic-read", "threads=3 stock=1 orders=off", correct, "lock upgrade"},
      {"pessimistic-write", "instances=2 foreign-key=on", correct},
      {"pessimistic-write", "per-user=1 products=2", violated, "User 1 got 2 orders"},
      {"pessimistic-write", "threads=3 stock=2 orders=off", correct},
      {"pessimistic-write", twice + "early-read=on", violated, "stale read"},
      {"pessimistic-write", twice + "early-read=on isolation=read-committed", correct},
      {"pessimistic-write", twice + "early-read=on unique-key=on", correct},
      {"pessimistic-write", carts + "item-order=random", undersold, "lock order"},
      {"pessimistic-write", carts, correct},
      {"pessimistic-force-increment", "", undersold, "NOWAIT"},
      {"optimistic", "", correct},
      {"optimistic", "stock=2 foreign-key=on", correct, "foreign key"},
      {"optimistic", "max-retries=0", undersold, "ran out of retries"},
      {"named-lock", "instances=2", correct},
      {"named-lock", "stock=2 lock-pool=shared pool=2", undersold, "pool was starved"},
      {"redis-spin", "stock=2 orders=off", violated, "lease ran out"},
      {"redis-spin", "lease=none", correct},
      {"redis-spin", "max-pause=2s", correct},
      {"redis-spin", "products=2 items=2", violated, "lease ran out"},
      {"redis-spin", carts + "item-order=random lease=none orders=off", undersold, "deadlock on lock order"},
      {"redis-pubsub", "stock=2 orders=off", violated, "lease ran out"},
      {"redis-pubsub", "lease=watchdog instances=2", correct},
      {"redis-pubsub", "stock=2 lease=watchdog lock-scope=inside", violated, "released before COMMIT"},
      {"redis-fenced", "stock=2", correct},
      {"atomic", "foreign-key=on", correct},
      {"atomic", "foreign-key=on first=insert", undersold, "foreign key"},
      {"atomic", "per-user=1", violated, "unique key"},
      {"atomic", "cancel-share=0.2 stock=1 orders=off", correct},
      {"atomic", twice + "unique-key=on", correct},
      {"redis-counter", "", correct},
      {"slotted", "slots=2 quantity=2 orders=off", correct},
      {"skip-locked", "orders=off", correct},
      {"batched", "stock=1", correct},
      {"batched", "instances=2 stock=1", correct},
      {"examples/for-update.lua", "", correct},
      {"examples/unchecked-update.lua", "", violated, "bought 2 units from a stock of 1"},
      {"examples/count-then-insert.lua", "stock=1", violated, "bought 2 units from a stock of 1"},
  };
}

INSTANTIATE_TEST_SUITE_P(Explore, Guarantees, testing::ValuesIn(guarantees()));

// Each buyer reads, updates and commits: 20 orders of the six steps. In 6 of them the second to update would commit
// first, which its wait for the row rules out. Only the 2 serial ones are right.
TEST(Explore, CountsTheSchedulesAsOneWouldByHand) {
  const SearchOptions every_schedule{.reduces = false, .stops_at_violation = false};
  const ScheduleCounts none = search("none", "orders=off stock=2 requests=2", every_schedule).counts;
  EXPECT_EQ(none.schedules, 14);
  EXPECT_EQ(none.broken, 12);
  // Either buyer locks first, and the other asks before the update, before the commit, or after it.
  EXPECT_EQ(search("pessimistic-write", "orders=off stock=2 requests=2", every_schedule).counts.schedules, 6);
}

TEST(Explore, IsInconclusiveIfThePerUserLimitWasNeverTested) {
  EXPECT_THAT(search("atomic", "per-user=1 users=2").cut_short, HasSubstr("never tested"));
}

TEST(Explore, ReachesTheSameAnswersWhenItTakesBuyersToBeInterchangeable) {
  for (const char* strategy : {"none", "optimistic", "batched"}) {
    const auto answers = [&](bool reduces) {
      std::set<std::pair<Verdict, std::multiset<Outcome>>> seen;
      const auto note = [&](const ScheduleResult& schedule, bool is_counted) {
        if (is_counted)
          seen.emplace(schedule.audit.verdict, std::multiset(schedule.outcomes.begin(), schedule.outcomes.end()));
      };
      search(strategy, "orders=off stock=1", {.reduces = reduces, .stops_at_violation = false, .on_run = note});
      return seen;
    };
    EXPECT_EQ(answers(true), answers(false)) << strategy;
  }
}

TEST(Explore, LeavesABuyerWhoIsNotNeededOutOfTheWitness) {
  const Exploration found = search("none", "threads=4");
  EXPECT_EQ(found.witness.value().search_case.settings.threads, 2);
}

TEST(Explore, GivesTheSameWitnessEachTime) {
  const auto witness = [] { return exploration_json(search("pessimistic-read"), {}); };
  const Json first = witness();
  EXPECT_THAT(dumped(first["witness"]), HasSubstr("blocked"));
  EXPECT_THAT(dumped(first["witness"]), HasSubstr("deadlock"));
  EXPECT_EQ(witness(), first);
}

using ExploreCommand = InFolder;

TEST_F(ExploreCommand, ExitsOneOnAFindingAndFourWhenCutShort) {
  const Ran broken = stockbench("explore --strategy=none --format=json");
  EXPECT_EQ(broken.status, 1);
  EXPECT_EQ(broken.json()["complete"], false);
  EXPECT_EQ(broken.json()["recurrences"], 3);
  EXPECT_EQ(stockbench("explore --strategy=none --orders=off --all --format=json").json()["complete"], true);
  const Ran cut = stockbench("explore --strategy=redis-fenced --threads=3 --timeout=200ms --format=json");
  EXPECT_EQ(cut.status, 4) << cut.err;
  EXPECT_EQ(cut.json()["verdict"], "inconclusive");
}

TEST_F(ExploreCommand, ExpiresALeaseButNotADaysRecord) {
  const auto verdict_with = [&](int seconds) {
    write("claim.lua", fmt::format(R"lua(function purchase(request)
      if not redis("SET", key("claimed"), 1, "NX", "EX", {}) then return "refused" end
      execute("UPDATE stock SET remain = remain - 1 WHERE id = 1")
      execute("INSERT INTO orders (id, user_id, product_id, quantity) VALUES (?, 1, 1, 1)", request.id)
      return "sold" end)lua",
                                   seconds));
    return search(folder() / "claim.lua", "stock=2 users=1 per-user=1").verdict();
  };
  EXPECT_EQ(verdict_with(5), Verdict::violated);
  EXPECT_EQ(verdict_with(86400), Verdict::correct);
}

TEST_F(ExploreCommand, DoesNotPassAProcedureThatItCannotInterleave) {
  const Exploration found = search("tests/scripts/every-object.lua", "stock=1 users=2");
  EXPECT_EQ(found.verdict(), Verdict::inconclusive);
  EXPECT_THAT(found.cut_short, HasSubstr("CALL take(1)"));
}

TEST_F(ExploreCommand, AScriptsFinalizerCannotReachItsBuyer) {
  write("late.lua", R"lua(kept = setmetatable({}, { __gc = function() execute("UPDATE stock SET remain = 99") end })
    function purchase() return execute("UPDATE stock SET remain = remain - 1 WHERE remain > 0") == 1 and "sold" or "sold_out" end)lua");
  EXPECT_EQ(search(folder() / "late.lua", "orders=off").verdict(), Verdict::correct);
}

// It breaks only if one buyer passes its sleep, and finishes, before the other starts.
TEST_F(ExploreCommand, LetsABuyerPassASleepThatIsNoPoll) {
  const std::string script = R"(
    defaults = { orders = "off" }
    function purchase(request)
      local answered_before = redis("EXISTS", key("answer")) == 1
      PAUSE
      if answered_before then return "sold" end
      if execute("UPDATE stock SET remain = remain - 1 WHERE id = 1 AND remain >= 1") == 0 then return "sold_out" end
      redis("SET", key("answer"), 1)
      return "sold"
    end)";
  for (const char* pause : {"sleep(1)", R"(for item = 1, 2 do redis("GET", key("item " .. item)) sleep(1) end)"}) {
    write("shared-key.lua", replaced(script, "PAUSE", pause));
    const Ran ran = stockbench("explore --strategy=shared-key.lua --stock=2");
    EXPECT_THAT(ran.out, HasSubstr("is violated")) << pause << ran.err;
  }
}

TEST_F(ExploreCommand, EndsOnASpinLockWhoseCommandDiffersEachTime) {
  write("spin.lua", R"(
    defaults = { orders = "off" }
    function purchase(request)
      local tries = 0
      while not redis("SET", key("lock"), request.id .. ":" .. tries, "NX") do tries = tries + 1 sleep(1) end
      local sold = execute("UPDATE stock SET remain = remain - 1 WHERE id = 1 AND remain >= 1") == 1
      redis("DEL", key("lock"))
      return sold and "sold" or "sold_out"
    end)");
  const Ran ran = stockbench("explore --strategy=spin.lua --stock=1");
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
}

// The fence that looks right and is not: A reads, its lease ends, B reads, A writes, B writes.
TEST_F(ExploreCommand, BreaksAFenceThatOnlyTheWriteChecks) {
  write("late-fence.lua", R"(
    defaults = { orders = "off" }
    function setup() execute("ALTER TABLE stock ADD fence INT NOT NULL DEFAULT 0") end
    function purchase(request)
      while not redis("SET", key("lock"), request.id, "NX", "PX", 2000) do sleep(1) end
      local token = redis("INCR", key("token"))
      local remain = query("SELECT remain FROM stock WHERE id = 1")[1].remain
      local wrote = execute("UPDATE stock SET remain = ?, fence = ? WHERE id = 1 AND fence < ?", remain - 1, token, token)
      redis("DEL", key("lock"))
      return wrote == 1 and "sold" or "conflict"
    end)");
  const Ran ran = stockbench("explore --strategy=late-fence.lua --stock=2 --requests=2");
  EXPECT_THAT(ran.out, HasSubstr("is violated")) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("its lease on lock runs out"));
}

}  // namespace
}  // namespace stockbench
