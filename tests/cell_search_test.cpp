// The search that `run` makes after its races.
#include "harness.h"

namespace stockbench {
namespace {

// Four requests, each long after the one before, so that the load finds nothing.
constexpr const char* kQuietLoad = " --threads=2 --requests=4 --rate=20 --stock=4";

class CellSearch : public InFolder {
 protected:
  Ran run(const std::string& flags) const { return stockbench("run --format=json " + flags); }

  // Its buyers never overlap under load, since the first one has finished when the second starts.
  void write_script_with_a_rare_race() const {
    write("rare.lua", R"lua(defaults = { orders = "off" }
      function purchase(request)
        if settings.stock == 9 then
          while request.id == 2 and not redis("GET", key("done")) do sleep(1) end
        end
        local remain = query("SELECT remain FROM stock")[1][1]
        if remain < 1 then return "sold_out" end
        execute("UPDATE stock SET remain = ?", remain - 1)
        redis("SET", key("done"), 1)
        return "sold"
      end)lua");
  }
  static constexpr const char* kRareRace = "--strategy=rare.lua --threads=2 --requests=2 --stock=9 ";
};

TEST_F(CellSearch, NoLockIsNeverCorrectHoweverQuietTheLoad) {
  const Ran ran = shell(std::string("stockbench run --format=json --strategy=none") + kQuietLoad);
  EXPECT_THAT(text_in(ran.first_run(), "verdict"), testing::AnyOf("unsafe", "violated"));
  EXPECT_EQ(ran.status, 0) << "the default scenario expects violated, which covers unsafe";
}

TEST_F(CellSearch, MakesACellUnsafeAndShowsTheWitnessEverywhere) {
  write_script_with_a_rare_race();
  const Ran ran = run(kRareRace + std::string("--repeat=2 --output=out"));
  EXPECT_EQ(ran.status, 1);
  const Json cell = ran.json()["summary"][0];
  EXPECT_EQ(std::pair(cell["verdict"], cell["search"]), std::pair(Json("unsafe"), Json("broke")));
  EXPECT_TRUE(cell["rank"].is_null());
  EXPECT_THAT(findings_of(ran.first_run()), HasSubstr("No lock was held"));
  EXPECT_THAT(read("out/runs.csv"), HasSubstr(",unsafe,broke,"));
  for (const char* format : {"table", "markdown", "junit"}) {
    EXPECT_THAT(stockbench(fmt::format("run {} --format={}", kRareRace, format)).out, HasSubstr("buyer 2  ")) << format;
  }
  ASSERT_EQ(stockbench("report out/result.json").status, 0);
  EXPECT_THAT(read("out/report.html"), testing::AllOf(HasSubstr(" is unsafe ("), HasSubstr("<th>buyer 2</th>")));
}

TEST_F(CellSearch, IsNoRegressionAgainstABaselineThatHadNone) {
  write_script_with_a_rare_race();
  const Ran unsearched = run(kRareRace + std::string("--search=off --output=old"));
  EXPECT_EQ(unsearched.first_run()["verdict"], "correct");
  EXPECT_TRUE(unsearched.first_run()["search"].is_null());
  run(kRareRace + std::string("--output=new"));
  EXPECT_THAT(stockbench("compare old/result.json new/result.json").out,
              testing::AllOf(HasSubstr("the baseline had no search"), Not(HasSubstr("Regression"))));
  write("held.json", replaced(replaced(read("old/result.json"), R"("search":null)", R"("search":"held")"),
                              R"("search": null)", R"("search": "held")"));
  EXPECT_THAT(stockbench("compare held.json new/result.json").out, HasSubstr("from correct to unsafe"));
}

TEST_F(CellSearch, PausesABuyerNoLongerThanTheRunsStall) {
  const auto search_with = [&](const std::string& stall) {
    return run("--strategy=redis-spin --lease=10s --threads=2 --requests=4 --backoff=1ms " + stall)
        .first_run()["search"];
  };
  EXPECT_EQ(search_with("--stall=9s --stall-share=0.0000001"), "held");
  EXPECT_EQ(search_with("--stall=11s --stall-share=0.0000001"), "broke");
}

TEST_F(CellSearch, KeepsTheStockOfAScriptThatCanSetUpNoOther) {
  write("fixed.lua", R"lua(defaults = { orders = "off", stock = 5 }
    function setup() execute("UPDATE stock SET remain = 5") end
    function purchase() return execute("UPDATE stock SET remain = remain - 1 WHERE remain > 0") == 1 and "sold" or "sold_out" end)lua");
  EXPECT_EQ(run("--strategy=fixed.lua --threads=2 --requests=8").first_run()["search"], "held");
}

TEST_F(CellSearch, LeavesOneBuyerAlone) {
  EXPECT_TRUE(run("--strategy=none --threads=1 --requests=4").first_run()["search"].is_null());
}

TEST_F(CellSearch, GivesAViolatedScriptItsCause) {
  const std::string source = read_file(fs::path(SOURCE_FOLDER) / "examples/unchecked-update.lua", 1 << 20);
  // The barrier is for the load, which has a stock that the search does not choose.
  write("mine.lua", "if settings.stock == 5 then " + barrier_lua(6) + " end " + source);
  const Json violated = run("--strategy=mine.lua --threads=6 --requests=6 --stock=5").first_run();
  EXPECT_EQ(violated["verdict"], "violated");
  EXPECT_THAT(findings_of(violated), HasSubstr("An unchecked row count"));
}

TEST_F(CellSearch, SaysSoIfTheServerCannotBeSearched) {
  const Ran ran =
      shell(std::string("stockbench run --format=json --strategy=atomic --mysqld-option=innodb_deadlock_detect=OFF") +
            kQuietLoad);
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(std::pair(ran.first_run()["verdict"], ran.first_run()["search"]),
            std::pair(Json("correct"), Json("incomplete")));
  EXPECT_THAT(findings_of(ran.first_run()), HasSubstr("innodb_deadlock_detect"));
}

}  // namespace
}  // namespace stockbench
