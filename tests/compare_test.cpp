#include "results/compare.h"

#include <ranges>

#include "made_up_results.h"
#include "output/writers.h"

namespace stockbench {
namespace {

Result with_values(Result result, Column column, const std::vector<std::optional<double>>& values) {
  for (const auto& [run, value] : std::views::zip(result.runs, values)) run.measures[column] = value;
  return result;
}

std::string one_paragraph(const Comparison& comparison) {
  return replaced(replaced(comparison_text(comparison, Markup::plain), "\n    ", " "), "\n", " ");
}

TEST(Compare, NamesOnlyWhatIsWorseBeyondTheThreshold) {
  const Result base = result_of({{"a", 100}, {"b", 100}});
  const Comparison comparison = compare(base, result_of({{"a", 96}, {"b", 85}}), 5);
  EXPECT_EQ(comparison.cells[0].status, ExitStatus::ok);
  EXPECT_EQ(comparison.cells[1].status, ExitStatus::finding);
  EXPECT_EQ(compare(base, result_of({{"a", 96}, {"b", 85}}), 20).status(), ExitStatus::ok);
  Result laggy = base;
  for (stockbench::Run& run : laggy.runs) run.measures[Column::sale_latency_p99_ms] = 20;
  EXPECT_EQ(compare(base, laggy, 5).status(), ExitStatus::finding);
}

// Six repeats wholly apart have a chance of 1 in 924, which 40 tests allow and 48 do not.
TEST(Compare, HoldsTheFalseAlarmRateOverManyCells) {
  const auto status_among = [](int cells, int overlapping_repeats) {
    std::map<std::string, double> speeds;
    for (int cell = 0; cell < cells; ++cell) speeds[fmt::format("cell {:02}", cell)] = 100;
    const Result base = result_of(speeds, 6);
    Result now = base;
    for (int repeat = overlapping_repeats; repeat < 6; ++repeat)
      now.runs[static_cast<size_t>(repeat) * speeds.size()].measures[Column::sales_per_second] = 50;
    return compare(base, now, 5).cells[0].status;
  };
  EXPECT_EQ(status_among(20, 0), ExitStatus::finding);
  EXPECT_EQ(status_among(24, 0), ExitStatus::cannot_judge);
  // With one repeat unchanged, the chance is 30 in 924: enough alone, but not as one test of several.
  EXPECT_NE(status_among(20, 1), ExitStatus::finding);
}

TEST(Compare, TellsASlowerMachineFromASlowerStrategy) {
  const Result base = result_of({{"a", 100}});
  EXPECT_EQ(compare(base, result_of({{"a", 75}}, 10, 1.5), 5).status(), ExitStatus::cannot_judge);
  EXPECT_EQ(compare(base, result_of({{"a", 10}}, 10, 1.5), 5).status(), ExitStatus::finding);
}

TEST(Compare, SaysWhyItCannotJudge) {
  const Result base = result_of({{"a", 100}, {"b", 100}});
  Result other = base;
  other.environment.server = "MariaDB";
  Result searched = base;
  for (stockbench::Run& run : searched.runs) run.settings[SettingId::rate] = 184;
  const std::pair<Result, const char*> cases[] = {{result_of({{"a", 100}}), "missing from the new result"},
                                                  {result_of({{"a", 100}, {"b", 100}}, 1), "each side needs 5"},
                                                  {searched, "Only runs at the same rate"},
                                                  {other, "cannot be compared"}};
  for (const auto& [now, reason] : cases) {
    EXPECT_EQ(compare(base, now, 5).status(), ExitStatus::cannot_judge);
    EXPECT_THAT(comparison_text(compare(base, now, 5), Markup::plain), HasSubstr(reason));
  }
}

TEST(Compare, AWorseVerdictNeedsNoRepeats) {
  Result broken = result_of({{"a", 100}}, 1);
  broken.runs[0].verdict = Verdict::undersold;
  EXPECT_EQ(compare(result_of({{"a", 100}}, 1), broken, 5).status(), ExitStatus::finding);
}

TEST(Compare, DoesNotPassWhatItCannotRuleOut) {
  const Result base = result_of({{"a", 100}});
  const std::vector<std::vector<std::optional<double>>> kinds = {
      {50, 50, 50, 50, 50, 50, 50, 50, 101, 102},
      {100, 100, 100, 100, 100, 100, 100, 100, 50, 50},
      {60, 140, 70, 130, 80, 120, 90, 110, 100, 100},
      {100, 100, 100, 100, 100, 100, 100, std::nullopt, std::nullopt, std::nullopt},  // these sold nothing
  };
  for (const auto& speeds : kinds) {
    const Comparison comparison = compare(base, with_values(base, Column::sales_per_second, speeds), 5);
    EXPECT_EQ(comparison.status(), ExitStatus::cannot_judge) << one_paragraph(comparison);
    EXPECT_THAT(one_paragraph(comparison), testing::AllOf(HasSubstr("could have shown a loss of about"),
                                                          HasSubstr("run --against"), Not(HasSubstr("No regression"))));
  }
}

TEST(Compare, AnUnprovenRiseOfTheTailBlocksAPass) {
  const Result base = result_of({{"a", 100}});
  const Result now = with_values(base, Column::sale_latency_p99_ms, {8, 8, 8, 8, 12, 12, 12, 12, 12, 12});
  EXPECT_EQ(compare(base, now, 5).status(), ExitStatus::cannot_judge);
  EXPECT_EQ(compare(base, now, 15).status(), ExitStatus::ok);
}

TEST(Compare, ARiseOfTheFailedShareIsARegression) {
  const Result base = result_of({{"a", 100}});
  Result now = with_values(base, Column::failed_share, std::vector<std::optional<double>>(10, 0.3));
  EXPECT_THAT(one_paragraph(compare(base, now, 5)), HasSubstr("The failed share went from 0% to 30.0%"));
  EXPECT_EQ(compare(base, now, 5).status(), ExitStatus::finding);
  for (stockbench::Run& run : now.runs) run.verdict = Verdict::inconclusive;  // as a service's 500 makes it
  EXPECT_EQ(compare(base, now, 5).status(), ExitStatus::finding);
  EXPECT_EQ(compare(base, with_values(base, Column::failed_share, {0.5}), 5).status(), ExitStatus::cannot_judge);
  EXPECT_EQ(compare(base, with_values(base, Column::failed_share, {0.001}), 5).status(), ExitStatus::ok);
}

TEST(Compare, AFasterMachineCannotHideALoss) {
  const Result base = result_of({{"a", 100}}, 10, 1.5);
  EXPECT_EQ(compare(base, result_of({{"a", 100}}), 5).status(), ExitStatus::cannot_judge);
  EXPECT_EQ(compare(base, result_of({{"a", 150}}), 5).status(), ExitStatus::ok);
}

TEST(Compare, BrokenCodeSetsNoTargetAndGivesNoPass) {
  Result broken = result_of({{"a", 100}});
  for (stockbench::Run& run : broken.runs) run.verdict = Verdict::violated;
  EXPECT_EQ(compare(broken, result_of({{"a", 50}}), 5).status(), ExitStatus::cannot_judge);
  EXPECT_EQ(compare(broken, result_of({{"a", 100}}), 5).status(), ExitStatus::ok);
  EXPECT_EQ(compare(broken, broken, 5).status(), ExitStatus::cannot_judge);

  Result with_control = result_of({{"a", 100}, {"none", 100}});
  for (stockbench::Run& run : with_control.runs)
    run.verdict = run.case_name == "a" ? Verdict::correct : Verdict::violated;
  EXPECT_EQ(compare(with_control, with_control, 5).status(), ExitStatus::ok);
}

TEST(Compare, AVerdictThatBothSidesExpectIsNoRegression) {
  Result base = result_of({{"a", 100}, {"b", 100}});
  for (stockbench::Run& run : base.runs) run.expect = {Verdict::correct, Verdict::violated};
  Result now = base;
  now.runs[0].verdict = Verdict::violated;
  EXPECT_EQ(compare(base, now, 5).status(), ExitStatus::ok);
}

TEST(Compare, ShowsTheStatementsForASaleAndDoesNotJudgeThem) {
  const auto with_statements = [](double for_a_sale) {
    Result result = result_of({{"a", 100}});
    for (stockbench::Run& run : result.runs)
      run.measures[Column::sql_statements] = for_a_sale * *run.measures[Column::sold];
    return result;
  };
  const Comparison comparison = compare(with_statements(4), with_statements(6), 5);
  EXPECT_EQ(comparison.status(), ExitStatus::ok);
  EXPECT_THAT(one_paragraph(comparison),
              testing::ContainsRegex(R"(statements/sale +4.00 +6.00 +\+2.00 +\+2.00 to \+2.00)"));
}

RC_GTEST_PROP(CompareProperty, NoPassStandsBesideAChangeOfTwiceTheThreshold, ()) {
  const auto values_near = [](int centre) {
    const int shift = *rc::gen::inRange(-15, 15);
    const int spread = *rc::gen::inRange(1, 15);
    std::vector<std::optional<double>> values;
    for (int repeat = 0; repeat < 10; ++repeat)
      values.emplace_back(centre * (100 + shift + *rc::gen::inRange(-spread, spread)) / 100.0);
    return values;
  };
  const Result base = result_of({{"a", 100}});
  const Result now = with_values(with_values(base, Column::sales_per_second, values_near(100)),
                                 Column::sale_latency_p99_ms, values_near(10));
  const CellChange cell = compare(base, now, 5).cells.front();
  const Change& speed = *cell.find(Metric::throughput);
  const Change& latency = *cell.find(Metric::latency);
  RC_ASSERT(cell.status != ExitStatus::ok || (speed.now > 0.9 * speed.base && latency.now <= 1.1001 * latency.base));
}

}  // namespace
}  // namespace stockbench
