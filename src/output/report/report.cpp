#include "output/report/report.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "output/report/charts.h"
#include "output/report/html.h"
#include "output/run_description.h"
#include "output/writers.h"
#include "results/compare.h"
#include "results/compare_pairs.h"
#include "results/environment_json.h"

namespace stockbench {
namespace {

// A page stays readable however many cells the result has; result.json holds them all.
constexpr size_t kTableRows = 100;
constexpr size_t kCellsExplained = 20;
constexpr size_t kTimelines = 4;

// Up to half are findings. Then comes the fastest cell of each case, then its second, and so on. They keep the
// result's order.
CellList most_important(CellList cells, size_t count) {
  if (cells.size() <= count) return cells;
  std::ranges::stable_sort(cells, std::greater(), [](const CellSummary* cell) {
    return std::pair(cell->may_win(), cell->number(Column::sales_per_second));
  });
  std::map<std::string, int> seen;
  std::map<const CellSummary*, int> place;
  size_t findings = 0;
  for (const CellSummary* cell : cells) {
    const bool leads = !cell->findings.empty() && ++findings <= count / 2;
    place[cell] = leads ? -1 : seen[cell->first().case_name]++;
  }
  std::ranges::stable_sort(cells, {}, [&](const CellSummary* cell) { return place.at(cell); });
  cells.resize(count);
  std::ranges::sort(cells);
  return cells;
}

void add_environment(HtmlPage& page, const Environment& environment) {
  page.heading(2, "Environment");
  Grid grid{{"name", "value"}, 2};
  for (const auto& [name, value] : describe(environment)) grid.rows.push_back({{name}, {value}});
  page.grid(grid);
  page.line("To repeat this run:");
  page.code(environment.command);
}

class ResultSections {
 public:
  ResultSections(HtmlPage& page, const Result& result, std::string file_prefix)
      : page_(page), summary_(result), cells_(summary_.shown()), file_prefix_(std::move(file_prefix)) {
    subject_ = {most_important(cells_, kCellsInAChart),
                result.environment.server_and_version() + "; " + load_text(summary_)};
  }

  std::string title() const { return "stockbench: " + summary_.scenario(); }
  const std::string& conditions() const { return subject_.conditions; }

  void add_answer(const Comparison* comparison) {
    page_.answer(answer_of(&summary_, comparison));
    for (const std::string& sentence : summary_.cautions) page_.styled(sentence, "caution");
    page_.heading(2, "What ran");
    add_what_ran(summary_, page_);
    page_.list("What differs between the cases", case_differences(summary_));
    page_.list("What was tested", tested_items(summary_));
  }

  void add_details() {
    add_verdicts();
    const std::vector<Chart> sweeps = sweep_charts(summary_, subject_.conditions);
    // The lines of a sweep say more than a bar for each of its cells.
    if (is_large_sweep(cells_)) {
      add_section("Sweeps", sweeps);
    } else {
      add_speed();
      add_section("Sweeps", sweeps);
      add_section("Over the run", over_time_charts(subject_));
    }
    add_timelines();
    add_environment(page_, summary_.environment);
  }

 private:
  void add(Chart chart) {
    chart.name.insert(0, file_prefix_);
    page_.chart(std::move(chart));
  }

  void add_section(const std::string& heading, const std::vector<Chart>& charts) {
    if (!charts.empty()) page_.heading(2, heading);
    for (const Chart& chart : charts) add(chart);
  }

  void say_if_cut(size_t shown, size_t all, std::string_view what) {
    if (all > shown)
      page_.styled(fmt::format("Showing {} of {} {}.", shown, with_commas(static_cast<int64_t>(all)), what), "faint");
  }

  void add_table() {
    say_if_cut(kTableRows, cells_.size(), "cells, findings and each case's fastest first; result.json has them all");
    const CellList rows = most_important(cells_, kTableRows);
    page_.grid(verdict_grid(rows));
    if (!std::ranges::all_of(rows, &CellSummary::may_win)) {
      page_.styled(
          "A speed in brackets is not ranked: that strategy broke, exceeded a limit, or failed more than 1% of its "
          "requests.",
          "faint");
    }
  }

  void add_verdicts() {
    page_.heading(2, "Verdicts");
    if (is_large_sweep(cells_)) {
      page_.grid(sweep_grid(cells_));
      page_.folded("A row for each cell", [&] { add_table(); });
    } else {
      add_table();
    }
    const CellList explained = where(cells_to_explain(summary_), [](const CellSummary& cell) {
      return !remarks_on(cell).empty() || !cell.first().evidence.steps.empty();
    });
    for (const CellSummary* cell : most_important(explained, kCellsExplained)) {
      add_explanation(*cell, summary_.environment, page_);
      const std::optional<std::string>& innodb = cell->repeats.worst().evidence.innodb_deadlock;
      if (innodb) page_.folded("InnoDB's report of one of these deadlocks", [&] { page_.code(*innodb); });
    }
    say_if_cut(kCellsExplained, explained.size(), "explanations");
  }

  // One bar has nothing to be compared with, so a single cell gets tables.
  void add_speed() {
    page_.heading(2, "Speed");
    say_if_cut(kCellsInAChart, cells_.size(), "cells in each chart, findings and each case's fastest first");
    const bool has_several = cells_.size() > 1;
    if (has_several) add(sales_chart(subject_));
    add(latency_chart(subject_));
    if (has_several) {
      add(outcomes_chart(subject_));
      add(time_spent_chart(subject_));
    } else {
      page_.grid(outcomes_grid(*cells_.front()));
      page_.grid(time_spent_grid(*cells_.front()));
    }
  }

  void add_timelines() {
    std::vector<Chart> timelines;
    for (const CellSummary* cell : most_important(cells_to_explain(summary_), kCellsInAChart)) {
      auto timeline = timelines.size() < kTimelines ? timeline_chart(*cell, timelines.size() + 1) : std::nullopt;
      if (timeline) timelines.push_back(std::move(*timeline));
    }
    add_section("How it broke", timelines);
  }

  HtmlPage& page_;
  Summary summary_;
  CellList cells_;
  std::string file_prefix_;
  Subject subject_;
};

void add_before_and_after(HtmlPage& page, Comparison comparison, const std::string& conditions) {
  page.heading(2, "Before and after");
  page.line(fmt::format("Against {}, with a threshold of {}%", comparison.base_name, comparison.threshold_percent));
  for (const std::string& remark : comparison.remarks) page.styled(remark, "caution");
  if (std::optional<Chart> chart = changes_chart(comparison, conditions)) page.chart(std::move(*chart));
  if (comparison.cells.size() > kCellsExplained) {
    std::ranges::stable_partition(comparison.cells,
                                  [](const CellChange& cell) { return cell.status != ExitStatus::ok; });
    comparison.cells.resize(kCellsExplained);
    page.styled(fmt::format("Showing {} cells, those that did not pass first; `stockbench compare` lists them all.",
                            kCellsExplained),
                "faint");
  }
  page.grid(comparison_grid(comparison));
  for (const CellChange& cell : comparison.cells) page.list(cell.label, cell.reasons);
  page.list("What differs between the environments", comparison.differences);
}

// Nothing for two results that have no cell in common.
std::optional<Comparison> comparison_in(const std::vector<Result>& results, double threshold_percent) {
  const Result& latest = results.back();
  if (results.size() != 2 && !latest.against) return std::nullopt;
  Comparison comparison = results.size() == 2 ? compare(results.front(), latest, threshold_percent)
                                              : compare_pairs(latest, latest.against->threshold_percent);
  if (std::ranges::none_of(comparison.cells, [](const CellChange& cell) { return cell.verdict.has_value(); }))
    return std::nullopt;
  return comparison;
}

}  // namespace

void write_report(const std::vector<Result>& results, const fs::path& folder, double threshold_percent) {
  HtmlPage page;
  ResultSections latest(page, results.back(), "");
  const std::optional<Comparison> comparison = comparison_in(results, threshold_percent);
  page.heading(1, latest.title());
  latest.add_answer(comparison ? &*comparison : nullptr);
  if (comparison) add_before_and_after(page, *comparison, latest.conditions());
  if (const std::optional<Against>& against = results.back().against; against && comparison && results.size() != 2) {
    for (Chart& chart : pairs_charts(*against, *comparison)) page.chart(std::move(chart));
  }
  latest.add_details();
  for (size_t number = results.size() - 1; number > 0; --number) {
    ResultSections earlier(page, results[number - 1], fmt::format("result-{}-", number));
    page.heading(1, fmt::format("{} (result {} of {})", earlier.title(), number, results.size()));
    earlier.add_answer(nullptr);
    earlier.add_details();
  }
  page.write(latest.title(), folder);
}

void write_exploration_report(const std::vector<ExploredCase>& cases, const Environment& environment,
                              const fs::path& folder) {
  const std::string title = "stockbench: explore";
  std::vector<Headline> headlines;
  for (const ExploredCase& one : cases) headlines.push_back(one.headline(environment));
  std::ranges::stable_sort(headlines, {}, &Headline::kind);
  HtmlPage page;
  page.heading(1, title);
  page.answer(headlines);
  for (const ExploredCase& one : cases) {
    page.heading(2, one.label);
    add_exploration(one, page);
  }
  add_environment(page, environment);
  page.write(title, folder);
}

}  // namespace stockbench
