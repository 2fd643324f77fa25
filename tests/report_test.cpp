#include "made_up_results.h"
#include "output/writers.h"
#include "results/result_file.h"

namespace stockbench {
namespace {

class Report : public InFolder {
 protected:
  Result result_ = load_result(fs::path(SOURCE_FOLDER) / "tests/fixtures/result-v1.json", {traits_of_workload});

  // The document as Chromium holds it, with every host unresolvable.
  std::string rendered() const {
    save_result(result_, folder());
    const Ran report = shell("stockbench report result.json --output=page");
    EXPECT_EQ(report.status, 0) << report.err;
    const Ran browser = shell(fmt::format(
        "HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --user-data-dir=$PWD/profile '--host-resolver-rules=MAP * "
        "~NOTFOUND' {} "
        "--dump-dom file://$PWD/page/report.html",
        geteuid() == 0 ? "--no-sandbox" : ""));
    EXPECT_EQ(browser.status, 0) << browser.err;
    return browser.out;
  }
};

TEST_F(Report, ABrowserWithNoNetworkShowsTheFiguresOfTheJson) {
  const std::string page = rendered();
  const Json stored = Json::parse(read("result.json"));
  for (const Json& cell : stored["summary"]) {
    const std::string speed = rounded(cell["sales_per_second"].get<double>());
    EXPECT_THAT(page, HasSubstr(fmt::format("data-column=\"sales_per_second\">{}<",
                                            cell["verdict"] == "correct" ? speed : "(" + speed + ")")));
    EXPECT_THAT(page, HasSubstr(fmt::format("data-column=\"latency_p99_ms\">{}<",
                                            rounded(cell["latency_p99_ms"].get<double>()))));
  }
  EXPECT_THAT(page, HasSubstr("violated: not ranked"));
  EXPECT_THAT(page, HasSubstr("both read"));
  EXPECT_THAT(page, Not(testing::ContainsRegex("(src|href)=\"[^#]")));
  for (const char* chart : {"sales", "latency", "outcomes", "time-spent", "sales-over-time", "latency-over-time",
                            "timeline-1", "sales-by-threads"}) {
    EXPECT_THAT(read(fmt::format("page/{}.svg", chart)), HasSubstr("</svg>"));
    EXPECT_THAT(read(fmt::format("page/{}.png", chart)), testing::StartsWith("\x89PNG"));
  }
}

TEST_F(Report, AnExceededLimitLeadsThePageAndIsDrawn) {
  std::erase_if(result_.runs, [](const stockbench::Run& run) {
    return run.case_name != "atomic" || run.settings[SettingId::threads] != 4;
  });
  for (stockbench::Run& run : result_.runs) run.evidence.limits = {{Column::latency_p99_ms, std::nullopt, 0.5}};
  const std::string page = rendered();
  EXPECT_THAT(page, HasSubstr("</h1>\n<p class=\"answer failure\">Failed: atomic did not keep a limit"));
  EXPECT_THAT(page, Not(testing::ContainsRegex("class=\"[a-z ]*(good|success)")));
  for (const char* chart : {"page/latency.svg", "page/latency-over-time.svg"})
    EXPECT_THAT(read(chart), HasSubstr("limit of p99: 0.5 ms"));
  EXPECT_THAT(read("page/latency.svg"), testing::AllOf(HasSubstr(">99.5<"), Not(HasSubstr(">99.9<"))))
      << "200 requests";
  EXPECT_FALSE(fs::exists(folder() / "page/sales.svg")) << "it would have one bar";
}

TEST_F(Report, AWitnessOfExploreHasALaneForEachBuyer) {
  const Ran ran = stockbench("explore --strategy=none --report --output=page");
  EXPECT_EQ(ran.status, 1) << ran.err;
  const std::string page = read("page/report.html");
  EXPECT_THAT(page, HasSubstr("<th>buyer 1</th><th>buyer 2</th>"));
  EXPECT_THAT(page, testing::ContainsRegex("<td></td><td class=\"lane-1\">[^\n]*SELECT remain"));
}

TEST_F(Report, TheChangesOfSeveralCellsAreDrawn) {
  save_result(result_of({{"a", 100}, {"b", 100}}), folder());
  fs::rename(folder() / "result.json", folder() / "before.json");
  save_result(result_of({{"a", 100}, {"b", 50}}), folder());
  ASSERT_EQ(shell("stockbench report before.json result.json --output=page").status, 0);
  EXPECT_THAT(read("page/before-and-after.svg"), HasSubstr("sales/s, worse"));
  EXPECT_THAT(read("page/report.html"), HasSubstr("Failed: b is worse than the baseline"));
}

TEST_F(Report, NamesStayText) {
  const std::string name = "=한정판 <script>'\"`echo ran`@x\\";
  for (stockbench::Run& run : result_.runs) {
    if (run.case_name == "none") run.case_name = name;
    run.scenario = name;
  }
  EXPECT_THAT(rendered(), Not(HasSubstr("<script")));
  EXPECT_THAT(read("page/sales.svg"), HasSubstr("=한정판 &lt;script>'\"`echo ran`@x\\"));
}

TEST_F(Report, ChartsAndJunitAreWellFormedWhateverTheText) {
  write("caf\xe9]]>.lua", "function purchase() return 'sold' end");
  const Ran ran = shell_with_servers(
      "stockbench run --strategy caf*.lua --requests=2 --format=junit --report --output=here >junit.xml; xmllint "
      "--noout junit.xml here/*.svg");
  EXPECT_EQ(ran.status, 0) << ran.err;
}

TEST_F(Report, CopesWithNothingSoldAndWithTwoResults) {
  const Ran ran = shell_with_servers(
      "stockbench run --strategy=atomic,batched --stock=0 --requests=3 --output=a --report && stockbench report a a "
      "--output=b");
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(read("a/sales.svg"), HasSubstr("nothing sold"));
  EXPECT_THAT(read("b/report.html"), testing::AllOf(HasSubstr("Before and after"), HasSubstr("Cannot judge")));
}

}  // namespace
}  // namespace stockbench
