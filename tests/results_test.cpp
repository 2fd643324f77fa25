
#include <algorithm>
#include <numeric>

#include "harness.h"
#include "made_up_results.h"
#include "output/writers.h"
#include "results/environment_json.h"
#include "results/result_file.h"
#include "results/statistics.h"

namespace stockbench {
namespace {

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
  } while (std::ranges::next_permutation(sides).found);
  RC_ASSERT(std::abs(p_value_of_being_higher(samples[0], samples[1]) - as_high / all) < 1e-9);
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
  result.runs[1].measures[Column::failed_share] = 0.02;
  EXPECT_THAT(text_for(result), HasSubstr("The control, which has no lock, did not break"));
  result.runs[2].verdict = Verdict::violated;
  EXPECT_THAT(text_for(result), HasSubstr("winner among the correct strategies is a"));
  EXPECT_EQ(Summary(result).status(), ExitStatus::finding);
}

TEST(Summary, FindsTheCapacityInASweepOfRate) {
  Result result = result_of({{"a", 100}}, 3);
  for (size_t at = 0; at < 3; ++at) {
    result.runs[at].settings[SettingId::rate] = 100 << at;
    result.runs[at].measures[Column::latency_p99_ms] = 90 * (at + 1);
    result.runs[at].evidence.limits = {{Column::latency_p99_ms, std::nullopt, 200}};
  }
  EXPECT_THAT(text_for(result), HasSubstr("Capacity of a: 200 arrivals/s"));
  EXPECT_EQ(Summary(result).status(), ExitStatus::finding);
}

TEST(Summary, JudgesALimitOnACountByEveryRunAndOnATimingByTheMedian) {
  for (const auto& [column, status] :
       {std::pair(Column::retries, ExitStatus::finding), std::pair(Column::failed_share, ExitStatus::finding),
        std::pair(Column::client_cpu_seconds, ExitStatus::ok)}) {
    Result result = result_of({{"a", 100}}, 3);
    for (stockbench::Run& run : result.runs) {
      run.measures[column] = 0;
      run.evidence.limits = {{column, std::nullopt, 0.5}};
    }
    result.runs[1].measures[column] = 1;
    EXPECT_EQ(Summary(result).status(), status) << name_of(column);
  }
}

TEST(ResultFile, VersionOneOpensWholeAndAMissingSettingReadsAsItsDefault) {
  const Result result = version_one();
  const Json stored = Json::parse(read_file(fs::path(SOURCE_FOLDER) / "tests/fixtures/result-v1.json", 1 << 20));
  ASSERT_EQ(result.runs.size(), stored["runs"].size());
  for (size_t run = 0; run < result.runs.size(); ++run) {
    for (const auto& column : stored["runs"][run].items()) {
      EXPECT_EQ(run_json(result.runs[run]).at(column.key()), column.value()) << column.key();
    }
  }
  const Json environment = environment_json(result.environment);
  for (const auto& member : stored["environment"].items()) EXPECT_EQ(environment.at(member.key()), member.value());
  Json older = stored;
  for (Json& run : older["runs"]) {
    for (const char* setting : {"first", "lease_ms", "pool"}) run.erase(setting);
  }
  EXPECT_EQ(cells_of(parse_result(dumped(older), "older", {traits_of_workload}).runs).back().key,
            cells_of(result.runs).back().key);
}

RC_GTEST_PROP(ResultFileProperty, EachValueOfEachSettingReadsBackAsItWasWritten, ()) {
  stockbench::Run run;
  for (const Setting& setting : settings_table()) {
    const ValueType& type = setting.type;
    const bool as_word = type.kind == ValueType::Kind::choice || (!type.words.empty() && *rc::gen::arbitrary<bool>());
    const auto most = static_cast<int64_t>(type.most);
    const double value = as_word ? (*rc::gen::elementOf(type.words)).value
                                 : static_cast<double>(*rc::gen::inRange(std::llround(type.least), most + 1LL));
    if (!type.is_unset(value)) run.settings[setting.id] = value;
  }
  RC_ASSERT(read_run(Json::parse(dumped(run_json(run))), traits_of_workload).settings == run.settings);
}

TEST(ResultFile, SaysWhatIsWrongWithAnotherFile) {
  const Result result = version_one();
  const std::string whole = result_json(result, Summary(result));
  const auto complaint = [](const std::string& text) {
    return error_of([&] { parse_result(text, "r.json", {traits_of_workload}); });
  };
  EXPECT_THAT(complaint(whole.substr(0, whole.size() / 2)), HasSubstr("truncated"));
  EXPECT_THAT(complaint(R"({"benchmarks": []})"), HasSubstr("not a stockbench result"));
  EXPECT_THAT(complaint(R"({"schema_version": 2})"), HasSubstr("newer"));
  EXPECT_THAT(complaint(std::string(100, '[') + std::string(100, ']')), HasSubstr("nested"));
  EXPECT_THAT(complaint(replaced(whole, "atomic", "caf\xe9")), HasSubstr("not saved as UTF-8"));
  EXPECT_THAT(complaint(replaced(whole, "\"verdict\":\"correct\"", "\"verdict\":1")), HasSubstr("valid verdict"));
  EXPECT_THAT(complaint(replaced(whole, "repeatable-read", "snapshot")), HasSubstr("run 1 has a value"));
  // A later version is the cause of whatever else is wrong, wherever the file names it.
  EXPECT_THAT(complaint(R"({"runs": [{}], "schema_version": 2})"), HasSubstr("newer"));
}

TEST(Writers, KeepUsersTextAsTextAndFitTheTerminal) {
  Result result = result_of({{"=SUM(A1),\"x\"", 1e6}, {"<b>|[한정판](x)" + std::string(90, 'n'), 2e6}});
  result.runs[0].verdict = Verdict::violated;
  const Summary summary(result);
  EXPECT_THAT(runs_csv(result), HasSubstr("\"'=SUM(A1),\"\"x\"\"\""));
  EXPECT_THAT(summary_text(summary, Markup::markdown), HasSubstr("&lt;b&gt;\\|\\[한정판\\](x)"));
  EXPECT_THAT(junit_xml(&summary, nullptr), testing::ContainsRegex("<testsuite [^>]*failures=\"1\"[^>]* time=\"[0-9]"));
  EXPECT_THAT(junit_xml(&summary, nullptr), Not(HasSubstr("<b>")));
  for (const std::string& line : split(verdict_grid(summary.shown()).as_text(false), '\n'))
    EXPECT_LE(display_width(line), 100U) << line;
}

TEST(Writers, TheBenchmarkFormatHasOneRowANameAndNoCellThatBroke) {
  Result result = result_of({{"a", 1000}, {"broken", 5000}, {"failing", 5000}});
  result.runs[1].verdict = Verdict::violated;
  result.runs[2].measures[Column::failed_share] = 0.5;
  const Json written = Json::parse(benchmark_json(Summary(result)));
  EXPECT_TRUE(written["context"]["caches"].is_array());
  ASSERT_EQ(written["benchmarks"].size(), 2U);
  EXPECT_NEAR(written["benchmarks"][0]["real_time"].get<double>(), 1e6, 1e4);
}

}  // namespace
}  // namespace stockbench
