#include "output/report/line_chart.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"

namespace stockbench {
namespace {

constexpr int kFirstDashOfLimits = 2;
constexpr size_t kMostLimitsDrawn = 4;

}  // namespace

Series Series::of(const CellSummary& cell) {
  const std::string reason = disqualification(cell);
  return {reason.empty() ? cell.label() : shortened(cell.label(), 44) + " (" + reason + ")", cell.first().strategy};
}

std::string LatencyLimit::name() const {
  const std::string measure = replaced(replaced(replaced(name_of(column), "latency_", ""), "_ms", ""), "p999", "p99.9");
  return fmt::format("limit of {}: {} ms", replaced(measure, "_", " "), millis);
}

std::vector<LatencyLimit> latency_limits_of(const CellList& cells) {
  std::set<LatencyLimit> limits;
  for (const CellSummary* cell : cells) {
    for (const ColumnLimit& limit : cell->first().evidence.limits) {
      if (limit.most > 0 && name_of(limit.column).contains("latency_")) limits.insert({limit.column, *limit.most});
    }
  }
  return limits | std::views::take(kMostLimitsDrawn) | std::ranges::to<std::vector>();
}

std::vector<LatencyLimit> p99_limits_of(const CellList& cells) {
  std::vector<LatencyLimit> limits = latency_limits_of(cells);
  std::erase_if(limits, std::not_fn(&LatencyLimit::is_of_p99));
  return limits;
}

bool are_all_of_sales(const std::vector<LatencyLimit>& limits) {
  return !limits.empty() && std::ranges::all_of(limits, &LatencyLimit::is_of_sales);
}

bool supports_percentile(double requests, double share) { return requests * (1 - share) > 1 - 1e-6; }

Chart LineChart::draw(const std::vector<Series>& all) const {
  std::vector<std::pair<std::string, Pen>> legend;
  std::map<std::string, int> cases;
  std::vector<double> heights;
  for (const Series& series : all) {
    legend.emplace_back(series.name, pen_of(series.strategy, cases[series.strategy.name]++));
    for (const Canvas::Point& point : series.points) heights.push_back(point.second);
  }
  if (std::ranges::any_of(all, [](const Series& series) { return !series.crosses.empty(); })) {
    legend.emplace_back("broken or over a limit", Pen{kAlarm, 2, 0});
  }
  if (std::ranges::any_of(all, [](const Series& series) { return series.fault.has_value(); })) {
    legend.emplace_back("vertical line: the fault", Pen{kFaint, -1, 3});
  }
  std::vector<Pen> limit_pens;
  for (const LatencyLimit& limit : limits) {
    limit_pens.push_back({kAlarm, -1, kFirstDashOfLimits + static_cast<int>(limit_pens.size())});
    legend.emplace_back(limit.name(), limit_pens.back());
    heights.push_back(limit.millis);
  }
  const Axis upright = Axis::fitting(up, heights, widest_linear);
  Canvas canvas = Canvas::with_axes(title, subtitle, across, upright, legend);
  for (const auto& [limit, pen] : std::views::zip(limits, limit_pens))
    canvas.segment({across.low, limit.millis}, {across.high, limit.millis}, pen.colour, 2, pen.dash);
  for (size_t at = 0; at < all.size(); ++at) {
    const Pen& pen = legend[at].second;
    canvas.line(all[at].points, pen, with_markers);
    const std::vector<Canvas::Point>& crosses = all[at].crosses;
    for (size_t nth = 0; nth < crosses.size(); nth += 1 + crosses.size() / 30)
      canvas.marker(crosses[nth], {kAlarm, 2}, 1.6);
    if (const auto fault = all[at].fault; fault >= across.low)
      canvas.segment({*fault, upright.low}, {*fault, upright.high}, pen.colour, 1.5, 3);
  }
  return canvas.finish(name);
}

}  // namespace stockbench
