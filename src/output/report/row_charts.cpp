#include <algorithm>

#include "base/text.h"
#include "output/report/charts.h"

namespace stockbench {
namespace {

double speed_or_zero(const CellSummary* cell) {
  return (cell->is_from_capacity_search() ? cell->capacity : cell->number(Column::sales_per_second)).value_or(0);
}

Interval interval_or_zero(const CellSummary* cell) {
  if (cell->is_from_capacity_search()) return {0, 0};
  return cell->intervals[Column::sales_per_second].value_or(Interval{0, 0});
}

}  // namespace

std::vector<std::string> row_labels(const CellList& cells) {
  std::vector<std::string> labels;
  for (const CellSummary* cell : cells) labels.push_back(cell->short_label());
  return labels;
}

std::string disqualification(const CellSummary& cell) {
  if (cell.may_win()) return "";
  if (cell.verdict != Verdict::correct) return std::string(name_of(cell.verdict));
  if (!cell.failed_too_many()) return cell.broken_limits.empty() ? "limit not measured" : "limit exceeded";
  return fmt::format("{}% failed", rounded(100 * cell.number(Column::failed_share).value_or(0)));
}

Chart sales_chart(const Subject& subject) {
  std::vector<const CellSummary*> cells = subject.cells;
  std::ranges::stable_sort(cells, std::greater(),
                           [](const CellSummary* cell) { return std::pair(cell->may_win(), speed_or_zero(cell)); });
  std::vector<double> extents;
  for (const CellSummary* cell : cells) {
    const Interval interval = interval_or_zero(cell);
    extents.insert(extents.end(), {speed_or_zero(cell), interval.low, interval.high});
  }
  const bool intervals =
      std::ranges::any_of(cells, [](const CellSummary* cell) { return interval_or_zero(cell).high > 0; });
  const bool of_capacity = std::ranges::any_of(cells, &CellSummary::is_from_capacity_search);
  const std::string unit = of_capacity ? "arrivals a second" : "sales a second";
  const Axis axis = Axis::fitting(intervals ? unit + ": median and 95% interval" : unit, extents, 30);
  const bool all_ranked = std::ranges::all_of(cells, &CellSummary::may_win);
  Canvas canvas = Canvas::with_rows(of_capacity ? "Capacity" : "Sales a second", subject.conditions, row_labels(cells),
                                    axis, all_ranked ? 90 : 250);

  for (double row = -1; const CellSummary* cell : cells) {
    ++row;
    const double speed = std::max(speed_or_zero(cell), axis.low);
    const Pen pen = pen_of(cell->first().strategy);
    // A bar's length means nothing on a log scale, so there it is a dot.
    if (!axis.logarithmic) {
      canvas.bar(row, 0, speed, cell->may_win() ? pen.colour : kFaint, !cell->may_win());
    } else if (speed > axis.low) {
      canvas.segment({axis.low, row}, {speed, row}, cell->may_win() ? pen.colour : "#c5cbd3", 1.5,
                     cell->may_win() ? 1 : 3);
      canvas.marker({speed, row}, cell->may_win() ? Pen{pen.colour} : Pen{kAlarm, 2}, cell->may_win() ? 1.3 : 1);
    }
    const double high = std::max(interval_or_zero(cell).high, speed);
    if (const double low = interval_or_zero(cell).low; low > 0 && low >= axis.low) {
      // White behind it, or it would vanish on a dark bar.
      for (const auto& [colour, width] : {std::pair("#ffffff", 3.5), std::pair(kInk, 1.5)}) {
        if (axis.logarithmic && width > 2) continue;
        canvas.segment({low, row}, {high, row}, colour, width);
        for (const double end : {low, high}) canvas.segment({end, row - 0.16}, {end, row + 0.16}, colour, width);
      }
    }
    const std::string figure = speed_or_zero(cell) > 0 ? rounded(speed) : "nothing sold";
    canvas.text_beside({high, row}, cell->may_win() ? figure : fmt::format("{}: not ranked", disqualification(*cell)),
                       cell->may_win() ? kInk : kAlarm);
  }
  return canvas.finish("sales");
}

std::optional<Chart> timeline_chart(const CellSummary& cell, size_t number) {
  constexpr size_t kMostSteps = 100;
  const std::optional<Timeline>& timeline = cell.repeats.worst().evidence.timeline;
  if (!timeline || timeline->steps.empty() || timeline->steps.size() > kMostSteps) return std::nullopt;
  const std::vector<Timeline::Step>& steps = timeline->steps;
  const std::array<const char*, 4> colours = {"#0072b2", "#e69f00", "#009e73", "#cc79a7"};
  std::vector<std::pair<std::string, Pen>> legend;
  std::vector<std::string> rows;
  double origin = 1e18;
  double finish = 0;
  const auto who = [](const Timeline::Step& step) { return fmt::format("request {}", step.request); };
  for (const Timeline::Step& step : steps) {
    if (!std::ranges::contains(legend, who(step), &std::pair<std::string, Pen>::first)) {
      legend.emplace_back(who(step), Pen{colours[legend.size() % colours.size()]});
    }
    rows.push_back(replaced(step.text, " (id, user_id, product_id, quantity)", ""));
    origin = std::min(origin, step.start_ms);
    finish = std::max(finish, step.end_ms);
  }
  const Axis axis = Axis::fitting("ms from the first step shown", {finish - origin}, 1);
  Canvas canvas = Canvas::with_rows(
      fmt::format("{}: a {}, step by step", shortened(cell.label(), 50), replaced(timeline->kind, "_", " ")),
      "Each bar runs from a step's start to its answer, which is shown beside it", rows, axis, 190, legend);
  for (double row = 0; const Timeline::Step& step : steps) {
    const double least = axis.high / 150;
    const double start = std::min(step.start_ms - origin, axis.high - least);
    const double end = std::max(step.end_ms - origin, start + least);
    canvas.bar(row, start, end,
               std::ranges::find(legend, who(step), &std::pair<std::string, Pen>::first)->second.colour);
    canvas.text_beside({end, row++}, shortened(step.result, 21), step.is_deadlock_victim ? kAlarm : kInk);
  }
  return canvas.finish(fmt::format("timeline-{}", number));
}

}  // namespace stockbench
