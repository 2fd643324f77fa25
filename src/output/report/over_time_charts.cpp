#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "output/report/line_chart.h"

namespace stockbench {
namespace {

enum class OverTime { sales, latency };

const Run& run_of_median_length(const CellRuns& cell) {
  std::vector<const Run*> runs = cell.runs;
  std::ranges::sort(runs, {}, [](const Run* run) { return run->measures[Column::seconds]; });
  return *runs[runs.size() / 2];
}

// In a part with fewer than 100 requests, the stored p99 is that of the slowest.
std::string latency_name(const Subject& subject) {
  const auto has_enough = [](const CellSummary* cell) {
    const Run& run = run_of_median_length(cell->repeats);
    const auto parts = static_cast<double>(std::max<size_t>(run.evidence.over_time.size(), 1));
    return supports_percentile(run.settings[SettingId::requests].value_or(0) / parts, 0.99);
  };
  if (std::ranges::all_of(subject.cells, has_enough)) return "p99 latency";
  return std::ranges::none_of(subject.cells, has_enough) ? "Highest latency" : "Highest or p99 latency";
}

// Sales a second, or milliseconds.
std::vector<double> heights_of(const Run& run, OverTime what) {
  const double parts_a_second =
      run.seconds() > 0 ? static_cast<double>(run.evidence.over_time.size()) / run.seconds() : 0;
  std::vector<double> heights;
  for (const Evidence::Slice& slice : run.evidence.over_time)
    heights.push_back(
        std::max(what == OverTime::sales ? slice.sales * parts_a_second : slice.latency_p99_ms.value_or(0), 0.0));
  return heights;
}

// From 0 to 1.
double share_of_axis(const Axis& axis, double value) {
  if (value <= axis.low) return 0;
  return axis.logarithmic ? std::log(value / axis.low) / std::log(axis.high / axis.low) : value / axis.high;
}

Axis common_scale(const Subject& subject, OverTime what, const std::vector<LatencyLimit>& limits) {
  std::vector<double> peaks;
  for (const CellSummary* cell : subject.cells) {
    const std::vector<double> heights = heights_of(run_of_median_length(cell->repeats), what);
    if (!heights.empty()) peaks.push_back(std::ranges::max(heights));
  }
  for (const LatencyLimit& limit : limits) peaks.push_back(limit.millis);
  return Axis::fitting("", peaks, 10);
}

// Many runs of different lengths cannot be read on one pair of axes, so each gets a row. The rows share one scale.
Chart strips_over_time(const Subject& subject, OverTime what) {
  constexpr double kRowFilled = 0.8;
  const bool of_sales = what == OverTime::sales;
  const std::string unit = of_sales ? "/s" : " ms";
  const std::vector<LatencyLimit> limits = of_sales ? std::vector<LatencyLimit>() : p99_limits_of(subject.cells);
  const Axis scale = common_scale(subject, what, limits);
  std::vector<std::pair<std::string, Pen>> legend;
  for (const LatencyLimit& limit : limits) legend.emplace_back("dashed: " + limit.name(), Pen{kAlarm});
  if (std::ranges::any_of(subject.cells,
                          [](const CellSummary* cell) { return cell->number(Column::fault_at_ms).has_value(); }))
    legend.emplace_back("vertical line: the fault", Pen{kAlarm});
  std::vector<std::string> rows;
  for (const CellSummary* cell : subject.cells) rows.push_back(Series::of(*cell).name);
  const Axis across =
      Axis::fitting(fmt::format("% of the run; every row goes from {} to {}{}{}", scale.ticks.front().second,
                                scale.ticks.back().second, unit, scale.title),
                    {100}, 1);
  Canvas canvas = Canvas::with_rows((of_sales ? "Sales a second" : latency_name(subject)) + " over the run",
                                    subject.conditions, rows, across, 290, legend);

  for (double row = 0; const CellSummary* cell : subject.cells) {
    const Run& run = run_of_median_length(cell->repeats);
    const std::vector<double> heights = heights_of(run, what);
    const double floor = row + kRowFilled / 2;
    const auto level_of = [&](double value) { return floor - kRowFilled * share_of_axis(scale, value); };
    std::vector<Canvas::Point> outline;
    for (size_t at = 0; at < heights.size(); ++at) {
      for (const size_t edge : {at, at + 1})
        outline.emplace_back(100 * static_cast<double>(edge) / static_cast<double>(heights.size()),
                             level_of(heights[at]));
    }
    canvas.area(outline, floor, pen_of(run.strategy).colour);
    for (const LatencyLimit& limit : limits)
      canvas.segment({0, level_of(limit.millis)}, {100, level_of(limit.millis)}, kAlarm, 1, 2);
    if (const auto fault = run.measures[Column::fault_at_ms]; fault && run.seconds() > 0) {
      const double percent = *fault / run.seconds() / 10;
      canvas.segment({percent, row - 0.45}, {percent, row + 0.45}, kAlarm, 2);
    }
    const double peak = heights.empty() ? 0 : std::ranges::max(heights);
    canvas.text_beside({100, row++},
                       fmt::format("peak {}{}, run {} ms", rounded(peak), unit, rounded(1000 * run.seconds())), kFaint);
  }
  return canvas.finish(of_sales ? "sales-over-time" : "latency-over-time");
}

}  // namespace

std::vector<Chart> over_time_charts(const Subject& subject) {
  if (subject.cells.size() > 4)
    return {strips_over_time(subject, OverTime::sales), strips_over_time(subject, OverTime::latency)};
  std::vector<Series> sales;
  std::vector<Series> latency;
  std::vector<double> lengths;
  for (const CellSummary* cell : subject.cells) {
    const Run& run = run_of_median_length(cell->repeats);
    Series series = Series::of(*cell);
    if (const auto fault = run.measures[Column::fault_at_ms]) series.fault = *fault / 1000;
    latency.push_back(series);
    sales.push_back(series);
    sales.back().points = {{0, 0}};
    lengths.push_back(run.seconds());
    const std::vector<Evidence::Slice>& slices = run.evidence.over_time;
    double sales_so_far = 0;
    for (size_t index = 0; index < slices.size(); ++index) {
      const double end = lengths.back() * static_cast<double>(index + 1) / static_cast<double>(slices.size());
      sales_so_far += slices[index].sales;
      sales.back().points.emplace_back(end, sales_so_far);
      if (const double p99 = slices[index].latency_p99_ms.value_or(0); p99 > 0)
        latency.back().points.emplace_back(end, p99);
    }
  }
  const Axis time = Axis::fitting("seconds into the run of median length", lengths, 1e30);
  const LineChart of_sales{
      "sales-over-time", "Sales over the run", subject.conditions, time, "sales so far", 1e30, false};
  const LineChart of_latency{
      "latency-over-time",         latency_name(subject) + " over the run", subject.conditions, time, "ms", 0, false,
      p99_limits_of(subject.cells)};
  return {of_sales.draw(sales), of_latency.draw(latency)};
}

}  // namespace stockbench
