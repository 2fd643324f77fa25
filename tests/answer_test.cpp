// What a reader sees first.
#include "harness.h"
#include "made_up_results.h"
#include "output/writers.h"

namespace stockbench {
namespace {

using testing::StartsWith;

// On one line, with single spaces.
std::string output_of(const Result& result) {
  std::vector<std::string> words = split(replaced(summary_text(Summary(result), Markup::plain), "\n", " "), ' ');
  std::erase(words, "");
  return fmt::to_string(fmt::join(words, " "));
}

void set_p99(Run& run, double millis, double limit) {
  run.measures[Column::latency_p99_ms] = millis;
  run.evidence.limits = {{Column::latency_p99_ms, std::nullopt, limit}};
}

// One case at 100, 200, 400 and so on arrivals a second. Each has a p99 of 10 ms and a limit of 200 ms.
Result sweep_of_rate(int rates) {
  Result result = result_of({{"a", 100}}, rates);
  for (int power = 0; Run& run : result.runs) {
    run.settings[SettingId::requests] = 100 << power;
    run.settings[SettingId::rate] = 100 << power++;
    set_p99(run, 10, 200);
  }
  return result;
}

TEST(Lead, AnExceededLimitComesFirstAndNeverWins) {
  Result result = result_of({{"a", 100}, {"b", 200}}, 1);
  set_p99(result.runs[0], 300, 200);
  set_p99(result.runs[1], 37800, 200);
  EXPECT_THAT(output_of(result), StartsWith("Failed: b did not keep a limit: latency_p99_ms is 37,800 ms, above its "
                                            "limit of 200 ms (189 times as much)."));
  EXPECT_THAT(output_of(result), Not(testing::ContainsRegex("fastest|No error")));
  EXPECT_THAT(summary_text(Summary(result), Markup::colour), Not(HasSubstr("\x1b[32m"))) << "nothing is green";

  set_p99(result.runs[0], 100, 200);
  EXPECT_THAT(output_of(result), HasSubstr("that kept their limits, a was fastest"));
}

TEST(Lead, ItNamesEachKindOfHarmAndTheTableCountsIt) {
  for (const auto& [column, sentence, heading] :
       {std::tuple(Column::oversold, "3 oversold units", "oversold"),
        std::tuple(Column::duplicates, "3 duplicate orders", "duplicates"),
        std::tuple(Column::missing_orders, "3 missing orders", "missing orders"),
        std::tuple(Column::orphan_orders, "3 orphan orders", "orphan orders"),
        std::tuple(Column::failed_checks, "3 failed checks", "failed checks"),
        std::tuple(Column::stale_writes, "3 stale writes", "stale writes")}) {
    Result result = result_of({{"a", 100}}, 1);
    EXPECT_THAT(output_of(result), testing::AllOf(StartsWith("No error was found: a."), Not(HasSubstr(heading))));
    result.runs[0].verdict = Verdict::violated;
    result.runs[0].measures[column] = 3;
    EXPECT_THAT(output_of(result), StartsWith(fmt::format("Failed: a is violated ({}).", sentence)));
    EXPECT_THAT(output_of(result), HasSubstr(fmt::format("lost {} deadlocks", heading)));
    result.runs[0].expect = {Verdict::violated};
    EXPECT_THAT(output_of(result), StartsWith("Broken, as the scenario expects: a is violated"));
  }
}

TEST(Lead, TheWorstCellIsTheOneWithTheMostHarm) {
  Result result = sweep_of_rate(3);
  for (stockbench::Run& run : result.runs) {
    run.verdict = Verdict::violated;
    run.measures[Column::oversold] = run.settings[SettingId::rate] == 200 ? 9 : 2;
  }
  EXPECT_THAT(output_of(result), HasSubstr("is violated (9 oversold units)"));
}

TEST(Lead, APercentageAsTheLimitOfAShareDoesNotPassByDefault) {
  for (const auto& [limit, share, status] :
       {std::tuple(5.0, 0.9, ExitStatus::cannot_judge), std::tuple(1.0, 0.02, ExitStatus::cannot_judge),
        std::tuple(5.0, 0.04, ExitStatus::ok), std::tuple(0.05, 0.9, ExitStatus::finding)}) {
    Result result = result_of({{"a", 100}}, 1);
    result.runs[0].measures[Column::failed_share] = share;
    result.runs[0].evidence.limits = {{Column::failed_share, std::nullopt, limit}};
    EXPECT_EQ(Summary(result).status(), status) << output_of(result);
  }
}

TEST(Lead, ADoubtOrABacklogNeverLooksLikeSuccess) {
  Result result = result_of({{"a", 100}, {"b", 100}}, 1);
  result.runs[1].settings[SettingId::rate] = 1000;
  result.runs[1].measures[Column::backlog_ms] = 900;
  EXPECT_THAT(output_of(result), StartsWith("Too slow: b did not sustain the rate"));
  result.runs[1].verdict = Verdict::inconclusive;
  result.runs[1].evidence.findings = {{"inconclusive", "A connection was lost."}};
  EXPECT_THAT(output_of(result), StartsWith("Cannot judge b. A connection was lost."));
}

TEST(Lead, ItShowsWhatDiffersBetweenCasesAndWhatWasTested) {
  Result result = result_of({{"a", 100}, {"b", 200}}, 1);
  result.runs[0].evidence.tested = {{"description", "Our drop"}, {"check: once", "SELECT 1"}};
  result.runs[1].settings[SettingId::pool] = 20;
  result.runs[1].settings[SettingId::per_user] = 1;
  result.runs[1].measures[Column::commit_delay_slept_ms] = 2.08;
  for (const char* text : {"Our drop", "pool: 10 for a; 20 for b", "per-user: 1 for b", "check: once: SELECT 1 (for a)",
                           "2.08 ms per commit", "delays were much longer than you asked with b"})
    EXPECT_THAT(output_of(result), HasSubstr(text));
}

TEST(Lead, ALargeSweepIsSummedUp) {
  Result result = result_of({{"a", 100}, {"b", 200}}, 30);
  for (size_t index = 0; index < result.runs.size(); ++index)
    result.runs[index].settings[SettingId::threads] = 1 + index / 2;
  result.runs[8].verdict = result.runs[10].verdict = Verdict::violated;
  const std::string text = summary_text(Summary(result), Markup::plain);
  EXPECT_THAT(text, StartsWith("Failed: a threads=5 is violated"));
  EXPECT_THAT(output_of(result), HasSubstr("over 30 different loads: b in 30"));
  EXPECT_THAT(text, HasSubstr("violated in 2 of 30"));
  EXPECT_LT(std::ranges::count(text, '\n'), 25);
}

TEST(CapacityRule, ABacklogEndsItEvenWithinTheLimits) {
  Result result = sweep_of_rate(5);
  result.runs[2].measures[Column::backlog_ms] = 150;
  EXPECT_THAT(output_of(result), HasSubstr("Capacity of a: 200 arrivals/s. At 400/s, a backlog of 150 ms built up."));
  EXPECT_THAT(output_of(result), HasSubstr("That rate ran only once"));
  result.runs.push_back(result.runs[2]);
  EXPECT_THAT(output_of(result), Not(HasSubstr("That rate ran only once")));
  result.runs[4].verdict = Verdict::violated;
  EXPECT_THAT(output_of(result), HasSubstr("Capacity of a: none, because it is violated"));
}

TEST(CapacityRule, ARunThatIsTooShortForABacklogDoesNotCount) {
  Result result = sweep_of_rate(3);
  EXPECT_THAT(output_of(result), HasSubstr("at least 400 arrivals/s. No higher rate"));
  for (stockbench::Run& run : result.runs) run.settings[SettingId::requests] = 200;
  EXPECT_THAT(output_of(result), HasSubstr("at least 200 arrivals/s. The run at 400/s had less than 1 s"));
  for (stockbench::Run& run : result.runs) run.settings[SettingId::ramp] = 1e9;
  EXPECT_THAT(output_of(result), HasSubstr("at least 100 arrivals/s. The run at 200/s had less than 1 s"));
  for (stockbench::Run& run : result.runs) run.settings[SettingId::duration] = 1e9;
  EXPECT_THAT(output_of(result), HasSubstr("Capacity of a: unknown."));
  set_p99(result.runs[0], 900, 200);
  EXPECT_THAT(output_of(result), HasSubstr("Capacity of a: below 100"))
      << "a short run can show that a rate is too high";
}

TEST(CapacityRule, InASearchOnlyTheOutcomeDecidesTheExitStatus) {
  Result result = sweep_of_rate(3);
  for (stockbench::Run& run : result.runs) run.evidence.capacity_search = 1;
  set_p99(result.runs[2], 900, 200);
  EXPECT_EQ(Summary(result).status(), ExitStatus::ok);
  EXPECT_THAT(output_of(result), StartsWith("Capacity of a: 200 arrivals/s, not confirmed by a repeat."));
  EXPECT_THAT(output_of(result), HasSubstr("The search ended before it had tried the rates between these two."));
  result.runs[2].settings[SettingId::rate] = 215;
  EXPECT_THAT(output_of(result), Not(HasSubstr("The search ended")));
  result.runs[2].settings[SettingId::rate] = 400;
  result.runs[2].verdict = Verdict::inconclusive;
  result.runs[2].evidence.limits.clear();
  EXPECT_EQ(Summary(result).status(), ExitStatus::cannot_judge);
  result.runs[2].measures[Column::backlog_ms] = 20'000;
  EXPECT_EQ(Summary(result).status(), ExitStatus::ok) << "the backlog caused the timeout";
  result.runs[2].measures[Column::oversold] = 1;
  EXPECT_EQ(Summary(result).status(), ExitStatus::cannot_judge) << "it may be a violation";
  result.runs[2].verdict = Verdict::undersold;
  EXPECT_EQ(Summary(result).status(), ExitStatus::finding) << "no failed request explains it";
  result.runs[2].measures[Column::failed_share] = 0.3;
  EXPECT_EQ(Summary(result).status(), ExitStatus::ok);
  result.runs[0].verdict = Verdict::unsafe;
  result.runs[2].verdict = Verdict::violated;
  EXPECT_THAT(output_of(result), StartsWith("Failed: a rate=400 is violated"));
}

TEST(CapacityRule, SearchesAreNamedByWhatTheUserSwept) {
  Result result = sweep_of_rate(4);
  for (int index = 0; stockbench::Run& run : result.runs) {
    const int search = 1 + index++ / 2;
    run.evidence.capacity_search = search;
    run.settings[SettingId::duration] = 2e9 * search;
    run.settings[SettingId::commit_delay] = 1e6 * search;
  }
  EXPECT_THAT(output_of(result), HasSubstr("Capacity of a commit-delay=2ms: at least 800"));
}

TEST(CapacityRule, ItSaysWhenStockbenchItselfWasTheLimit) {
  Result result = sweep_of_rate(2);
  set_p99(result.runs[1], 900, 200);
  EXPECT_THAT(output_of(result), Not(HasSubstr("stockbench")));
  for (stockbench::Run& run : result.runs) run.measures[Column::latency_mean_ms] = 35;
  EXPECT_THAT(output_of(result), HasSubstr("stockbench's own 4 threads may have been the limit"));
  result.runs[1].measures[Column::seconds] = 2;
  result.runs[1].measures[Column::client_cpu_seconds] = 1.8 * static_cast<double>(result.environment.cores);
  EXPECT_THAT(output_of(result), HasSubstr("stockbench itself was the limit: it used 90%"));
  set_p99(result.runs[1], 10, 200);
  EXPECT_THAT(output_of(result), HasSubstr("No higher rate was tried. stockbench itself was the limit"));
}

}  // namespace
}  // namespace stockbench
