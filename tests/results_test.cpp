
#include <numeric>

#include "harness.h"
#include "results/result_file.h"
#include "results/statistics.h"

namespace stockbench {
namespace {

// Written by the first release. It must open for ever.
Result version_one() { return load_result(fs::path(SOURCE_FOLDER) / "tests/fixtures/result-v1.json"); }

// Cases at the given speeds, with repeats within 2% of them.
Result result_of(const std::map<std::string, double>& speeds, int repeats = 10, double machine = 1) {
  Result result = version_one();
  const Json model =
      *std::ranges::find(result.runs, "atomic", [](const Json& run) { return text_in(run, "strategy"); });
  result.runs.clear();
  result.environment["probes"].clear();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const double noise = 0.98 + 0.04 * repeat / repeats;
    result.environment["probes"].push_back(
        {{"round_trip_ms", noise}, {"commit_ms", noise}, {"cpu_ms", machine * noise}});
    for (const auto& [name, speed] : speeds) {
      result.runs.emplace_back(model).update({{"case", name},
                                              {"strategy", name},
                                              {"sales_per_second", speed * noise},
                                              {"sale_latency_p99_ms", 10 * noise}});
    }
  }
  return result;
}

std::string text_for(const Result& result) { return replaced(summary_text(Summary(result), Markup::plain), "\n", " "); }

TEST(Statistics, TheMedianIntervalUsesTheTextbookRanks) {
  EXPECT_FALSE(median_interval({1, 2, 3, 4, 5}));
  const Interval ten = median_interval({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}).value();
  EXPECT_EQ(std::pair(ten.low, ten.high), std::pair(2.0, 9.0));
}

RC_GTEST_PROP(StatisticsProperty, TheRankTestAgreesWithCountingEveryOrdering, ()) {
  std::vector<int> sides = *rc::gen::container<std::vector<int>>(10, rc::gen::element(0, 1));
  std::array<std::vector<double>, 2> samples;
  for (size_t rank = 0; rank < sides.size(); ++rank)
    samples[static_cast<size_t>(sides[rank])].push_back(static_cast<double>(rank));
  RC_PRE(!samples[0].empty() && !samples[1].empty());
  const auto rank_sum = [&] {
    return std::inner_product(sides.begin(), sides.end(), std::array{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}.begin(), 0);
  };
  const int seen = rank_sum();
  double as_high = 0;
  double all = 0;
  std::ranges::sort(sides);
  do {
    ++all;
    as_high += rank_sum() >= seen ? 1 : 0;
  } while (std::next_permutation(sides.begin(), sides.end()));
  RC_ASSERT(std::abs(chance_of_being_higher(samples[0], samples[1]) - as_high / all) < 1e-9);
}

TEST(Statistics, PercentilesAreNearestRank) {
  std::vector<Nanos> values;
  for (int value = 1000; value > 0; --value) values.emplace_back(value);
  EXPECT_THAT(percentiles(values, std::array{0.5, 0.99, 0.999, 1.0}),
              testing::ElementsAre(500ns, 990ns, 999ns, 1000ns));
}

TEST(Summary, NamesAWinnerOnlyWhereTheIntervalsSeparateIt) {
  EXPECT_THAT(text_for(result_of({{"a", 100}, {"b", 200}})), HasSubstr("winner among the correct strategies is b"));
  EXPECT_THAT(text_for(result_of({{"a", 100}, {"b", 101}})), HasSubstr("A tie between b, a"));
  EXPECT_THAT(text_for(result_of({{"a", 100}, {"b", 200}}, 3)), HasSubstr("b was fastest in this run"));
}

TEST(Summary, NeverRanksTheBrokenOrTheFailing) {
  Result result = result_of({{"a", 100}, {"b", 200}, {"none", 300}});
  result.runs[1]["failed_share"] = 0.02;
  EXPECT_THAT(text_for(result), HasSubstr("The control survived"));
  result.runs[2]["verdict"] = "violated";
  EXPECT_THAT(text_for(result), HasSubstr("winner among the correct strategies is a"));
  EXPECT_EQ(Summary(result).status(), ExitStatus::finding);
}

TEST(Summary, FindsTheCapacityInASweepOfRate) {
  Result result = result_of({{"a", 100}}, 3);
  for (size_t at = 0; at < 3; ++at) {
    result.runs[at].update({{"rate", 100 << at}, {"latency_p99_ms", 90 * (at + 1)}});
    result.runs[at]["evidence"]["limits"] = {{{"column", "latency_p99_ms"}, {"max", 200}}};
  }
  EXPECT_THAT(text_for(result), HasSubstr("Capacity of a: 200 arrivals/s"));
  EXPECT_EQ(Summary(result).status(), ExitStatus::finding);
}

TEST(Compare, NamesOnlyWhatIsWorseBeyondTheThreshold) {
  const Result base = result_of({{"a", 100}, {"b", 100}});
  const Comparison comparison = compare(base, result_of({{"a", 96}, {"b", 85}}), 5);
  EXPECT_EQ(comparison.cells[0].status, ExitStatus::ok);
  EXPECT_EQ(comparison.cells[1].status, ExitStatus::finding);
  EXPECT_EQ(compare(base, result_of({{"a", 96}, {"b", 85}}), 20).status(), ExitStatus::ok);
  Result laggy = base;
  for (Json& run : laggy.runs) run["sale_latency_p99_ms"] = 20;
  EXPECT_EQ(compare(base, laggy, 5).status(), ExitStatus::finding);
}

TEST(Compare, TellsASlowerMachineFromASlowerStrategy) {
  const Result base = result_of({{"a", 100}});
  EXPECT_EQ(compare(base, result_of({{"a", 75}}, 10, 1.5), 5).status(), ExitStatus::cannot_judge);
  EXPECT_EQ(compare(base, result_of({{"a", 10}}, 10, 1.5), 5).status(), ExitStatus::finding);
}

TEST(Compare, SaysWhyItCannotJudge) {
  const Result base = result_of({{"a", 100}, {"b", 100}});
  Result other = base;
  other.environment["server"] = "MariaDB";
  const std::pair<Result, const char*> cases[] = {{result_of({{"a", 100}}), "missing from the new result"},
                                                  {result_of({{"a", 100}, {"b", 100}}, 1), "each side needs 5"},
                                                  {other, "cannot be compared"}};
  for (const auto& [now, reason] : cases) {
    EXPECT_EQ(compare(base, now, 5).status(), ExitStatus::cannot_judge);
    EXPECT_THAT(comparison_text(compare(base, now, 5), Markup::plain), HasSubstr(reason));
  }
}

TEST(Compare, AWorseVerdictNeedsNoRepeats) {
  Result broken = result_of({{"a", 100}}, 1);
  broken.runs[0]["verdict"] = "undersold";
  EXPECT_EQ(compare(result_of({{"a", 100}}, 1), broken, 5).status(), ExitStatus::finding);
}

TEST(ResultFile, VersionOneOpensWholeAndAMissingSettingReadsAsItsDefault) {
  const Result result = version_one();
  const Json stored = Json::parse(read_file(fs::path(SOURCE_FOLDER) / "tests/fixtures/result-v1.json", 1 << 20));
  EXPECT_EQ(Json(result.runs), stored["runs"]);
  Json older = stored;
  for (Json& run : older["runs"]) {
    for (const char* setting : {"first", "lease_ms", "pool"}) run.erase(setting);
  }
  EXPECT_EQ(cells_of(parse_result(dumped(older), "older").runs).back().key, cells_of(result.runs).back().key);
}

TEST(ResultFile, SaysWhatIsWrongWithAnotherFile) {
  const Result result = version_one();
  const std::string whole = result_json(result, Summary(result));
  const auto complaint = [](const std::string& text) { return error_of([&] { parse_result(text, "r.json"); }); };
  EXPECT_THAT(complaint(whole.substr(0, whole.size() / 2)), HasSubstr("truncated"));
  EXPECT_THAT(complaint(R"({"benchmarks": []})"), HasSubstr("not a stockbench result"));
  EXPECT_THAT(complaint(R"({"schema_version": 2})"), HasSubstr("newer"));
  EXPECT_THAT(complaint(std::string(100, '[') + std::string(100, ']')), HasSubstr("nested"));
}

TEST(Writers, KeepUsersTextAsTextAndFitTheTerminal) {
  Result result = result_of({{"=SUM(A1),\"x\"", 1e6}, {"<b>|[한정판](x)" + std::string(90, 'n'), 2e6}});
  result.runs[0]["verdict"] = "violated";
  const Summary summary(result);
  EXPECT_THAT(runs_csv(result), HasSubstr("\"'=SUM(A1),\"\"x\"\"\""));
  EXPECT_THAT(summary_text(summary, Markup::markdown), HasSubstr("&lt;b&gt;\\|\\[한정판\\](x)"));
  EXPECT_THAT(junit_xml(&summary, nullptr), HasSubstr("failures=\"1\""));
  EXPECT_THAT(junit_xml(&summary, nullptr), Not(HasSubstr("<b>")));
  for (const std::string& line : split(verdict_grid(summary.cells).as_text(false), '\n'))
    EXPECT_LE(display_width(line), 100U) << line;
}

TEST(Writers, TheBenchmarkFormatHasOneRowAName) {
  const Result result = result_of({{"a", 1000}});
  const Json written = Json::parse(benchmark_json(Summary(result)));
  EXPECT_TRUE(written["context"]["caches"].is_array());
  ASSERT_EQ(written["benchmarks"].size(), 2U);
  EXPECT_NEAR(written["benchmarks"][0]["real_time"].get<double>(), 1e6, 1e4);
}

}  // namespace
}  // namespace stockbench
