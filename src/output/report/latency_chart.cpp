#include <algorithm>

#include "output/report/line_chart.h"
#include "results/statistics.h"

namespace stockbench {
namespace {

// The median over the repeats that have enough requests for it.
std::optional<double> latency_at(const CellSummary& cell, size_t point, bool of_sales) {
  const double share = kLatencyShares[point];
  std::vector<double> repeats;
  for (const Run* run : cell.repeats.runs) {
    const std::vector<double>& curve = of_sales ? run->evidence.sale_latency_curve_ms : run->evidence.latency_curve_ms;
    const double requests = (of_sales ? run->measures[Column::sold] : run->settings[SettingId::requests]).value_or(0);
    const bool is_supported = share == 1 || supports_percentile(requests, share);
    if (is_supported && point < curve.size() && curve[point] > 0) repeats.push_back(curve[point]);
  }
  return repeats.empty() ? std::nullopt : std::optional(median(repeats));
}

}  // namespace

Chart latency_chart(const Subject& subject) {
  const std::vector<LatencyLimit> limits = latency_limits_of(subject.cells);
  const auto has_curve_of_sales = [](const CellSummary* cell) {
    return !cell->first().evidence.sale_latency_curve_ms.empty();
  };
  const bool of_sales = are_all_of_sales(limits) && std::ranges::any_of(subject.cells, has_curve_of_sales);
  std::vector<Series> all;
  for (const CellSummary* cell : subject.cells) all.push_back(Series::of(*cell));
  std::vector<std::string> names;
  for (size_t point = 0; point < kLatencyShares.size(); ++point) {
    const double share = kLatencyShares[point];
    bool is_drawn = share == 1;
    for (size_t cell = 0; cell < all.size(); ++cell) {
      const std::optional<double> millis = latency_at(*subject.cells[cell], point, of_sales);
      if (millis) all[cell].points.emplace_back(names.size(), *millis);
      is_drawn |= millis.has_value();
    }
    if (is_drawn) names.push_back(share == 1 ? "max" : fmt::format("{:.6g}", 100 * share));
  }
  const Axis across = Axis::of_names(of_sales ? "percentile of the sales" : "percentile of all requests", names);
  return LineChart{"latency", "Latency by percentile", subject.conditions, across, "ms", 0, true, limits}.draw(all);
}

}  // namespace stockbench
