#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/text.h"
#include "output/report/charts.h"

namespace stockbench {
namespace {

constexpr const char* kThresholdColour = "#e69f00";
constexpr const char* kDotColour = "#0072b2";
constexpr const char* kChangeTitle = "change of sales a second, %";
constexpr int kDashed = 2;

// In percent. An end that is unknown stands at the edge.
double place_on(const Axis& axis, double change) { return std::clamp(100 * change, axis.low, axis.high); }

double change_in(const RunPair& pair) { return std::expm1(pair.log_speed_ratio()); }

Chart pairs_chart(const PairedCell& measured, const CellChange& cell, double threshold_percent, const Axis& up,
                  size_t number) {
  const Change& speed = *cell.find(Metric::throughput);
  const Axis across = Axis::fitting("pair, in the order of time", {static_cast<double>(measured.slices.size())}, 1);
  Canvas canvas = Canvas::with_axes("Each pair of slices: " + cell.label,
                                    fmt::format("{} of {}; a pair beyond the scale is drawn at its edge",
                                                counted(std::ssize(measured.slices), "pair"), measured.slice),
                                    across, up,
                                    {{"one pair", {kDotColour, 7, 0}},
                                     {"the estimate, " + speed.change_text(speed.estimate), {kInk, -1}},
                                     {"the threshold", {kThresholdColour, -1, kDashed}},
                                     {"twice the threshold", {kAlarm, -1, kDashed}}});
  std::vector<Canvas::Point> points;
  for (const auto& [index, pair] : std::views::enumerate(measured.slices))
    points.emplace_back(index + 1, place_on(up, change_in(pair)));
  canvas.dots(points, kDotColour);
  const auto level = [&](double percent, const char* colour, int dash) {
    canvas.segment({across.low, percent}, {across.high, percent}, colour, 2, dash);
  };
  level(place_on(up, speed.estimate), kInk, 1);
  level(-threshold_percent, kThresholdColour, kDashed);
  level(-2 * threshold_percent, kAlarm, kDashed);
  return canvas.finish(fmt::format("pairs-{}", number));
}

}  // namespace

std::optional<Chart> changes_chart(const Comparison& comparison, const std::string& conditions) {
  std::vector<const CellChange*> cells;
  for (const CellChange& cell : comparison.cells) {
    if (cell.find(Metric::throughput) != nullptr) cells.push_back(&cell);
  }
  if (cells.size() < 2) return std::nullopt;
  std::ranges::stable_partition(cells, [](const CellChange* cell) { return cell->status != ExitStatus::ok; });
  cells.resize(std::min(cells.size(), kCellsInAChart));

  const double threshold = comparison.threshold_percent;
  std::vector<std::string> labels;
  std::vector<double> extents = {-2.2 * threshold, threshold};
  for (const CellChange* cell : cells) {
    labels.push_back(cell->label);
    const Change& speed = *cell->find(Metric::throughput);
    for (const double change : {speed.estimate, speed.interval.low, speed.interval.high}) {
      if (std::isfinite(change)) extents.push_back(100 * change);
    }
  }
  const Axis axis = Axis::around_zero(kChangeTitle, std::ranges::min(extents), std::ranges::max(extents));
  Canvas canvas = Canvas::with_rows("Before and after, with a 99% interval", conditions, labels, axis, 290,
                                    {{"the threshold", {kThresholdColour}}, {"twice the threshold", {kAlarm}}});
  const double bottom = static_cast<double>(cells.size()) - 0.5;
  canvas.segment({0, -0.5}, {0, bottom}, kFaint);
  canvas.segment({-threshold, -0.5}, {-threshold, bottom}, kThresholdColour, 1.5, kDashed);
  canvas.segment({-2 * threshold, -0.5}, {-2 * threshold, bottom}, kAlarm, 1.5, kDashed);
  for (double row = 0; const CellChange* cell : cells) {
    const Change& speed = *cell->find(Metric::throughput);
    const char* colour = cell->status == ExitStatus::finding ? kAlarm : kInk;
    canvas.segment({place_on(axis, speed.interval.low), row}, {place_on(axis, speed.interval.high), row}, colour, 2.5);
    canvas.marker({place_on(axis, speed.estimate), row}, {colour});
    const char* outcome = cell->status == ExitStatus::ok        ? ""
                          : cell->status == ExitStatus::finding ? ", worse"
                                                                : ", unjudged";
    canvas.text_beside({axis.high, row++},
                       fmt::format("{} to {} sales/s{}", rounded(speed.base), rounded(speed.now), outcome), colour);
  }
  return canvas.finish("before-and-after");
}

std::vector<Chart> pairs_charts(const Against& against, const Comparison& comparison) {
  std::vector<size_t> drawn;
  std::vector<double> extents = {-2.2 * against.threshold_percent};
  for (size_t cell = 0; cell < against.cells.size() && drawn.size() < kCellsInAChart; ++cell) {
    if (comparison.cells[cell].find(Metric::throughput) == nullptr) continue;
    drawn.push_back(cell);
    auto sorted = against.cells[cell].slices | std::views::transform(change_in) | std::ranges::to<std::vector>();
    std::ranges::sort(sorted);
    // A few pairs that a stall has hit would flatten the rest.
    const size_t outliers = sorted.size() / 50;
    extents.insert(extents.end(), {100 * sorted[outliers], 100 * sorted[sorted.size() - 1 - outliers]});
  }
  const Axis up = Axis::around_zero(kChangeTitle, std::ranges::min(extents), std::ranges::max(extents));
  std::vector<Chart> charts;
  for (const size_t cell : drawn)
    charts.push_back(
        pairs_chart(against.cells[cell], comparison.cells[cell], against.threshold_percent, up, charts.size() + 1));
  return charts;
}

}  // namespace stockbench
