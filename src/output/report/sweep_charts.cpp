#include <algorithm>
#include <map>

#include "output/report/line_chart.h"

namespace stockbench {
namespace {

// Where a setting's value stands on an axis: "not set" first, then the numbers, then the words.
struct AxisValue {
  enum class Kind { unset, number, word };

  Kind kind;
  double number;
  std::string typed;

  static AxisValue of(const CellSummary& cell, const Setting& setting) {
    const std::optional<double> value = cell.setting(setting.id);
    std::string typed = typed_value(cell.first().settings, setting.id);
    if (!value) return {Kind::unset, 0, std::move(typed)};
    if (setting.type.word_for(*value) != nullptr) return {Kind::word, 0, std::move(typed)};
    return {Kind::number, *value, std::move(typed)};
  }

  auto operator<=>(const AxisValue&) const = default;
};

// The cells in which one setting is swept.
class Sweep {
 public:
  Sweep(const Summary& summary, const Setting& setting) : setting_(setting) {
    for (const CellSummary& cell : summary.cells) {
      const bool is_on_the_way = !cell.is_shown && setting.id != SettingId::rate;
      if (is_on_the_way || !std::ranges::contains(cell.repeats.swept, setting.id)) continue;
      cells_.push_back(&cell);
      values_.push_back(AxisValue::of(cell, setting));
    }
    std::ranges::sort(values_);
    values_.erase(std::ranges::unique(values_).begin(), values_.end());
  }

  std::vector<Chart> charts(const std::string& conditions) const {
    if (values_.size() < 2) return {};
    const std::vector<LatencyLimit> limits = p99_limits_of(cells_);
    const bool of_sales = are_all_of_sales(limits);
    return {draw({"sales", "Sales a second", conditions, axis(), "sales a second", kWidestLinear},
                 Column::sales_per_second),
            draw({"p99", of_sales ? "p99 latency of the sales" : "p99 latency", conditions, axis(), "ms", kWidestLinear,
                  true, limits},
                 of_sales ? Column::sale_latency_p99_ms : Column::latency_p99_ms)};
  }

 private:
  static constexpr double kWidestLinear = 30;

  // A search tries other rates for each case, so rates stand at their true places. Other values are evenly spaced.
  bool is_numeric() const { return setting_.id == SettingId::rate && values_.front().kind == AxisValue::Kind::number; }

  Axis axis() const {
    if (is_numeric()) return Axis::fitting("arrivals a second", {values_.front().number, values_.back().number}, 10);
    std::vector<std::string> names;
    for (const AxisValue& value : values_) names.push_back(value.typed);
    return Axis::of_names(setting_.name(), names);
  }

  double place_of(const CellSummary& cell) const {
    const AxisValue value = AxisValue::of(cell, setting_);
    return is_numeric() ? value.number
                        : static_cast<double>(std::ranges::lower_bound(values_, value) - values_.begin());
  }

  std::string series_name(const CellSummary& cell) const {
    CellRuns named{cell.repeats.key, cell.repeats.swept};
    if (cell.is_from_capacity_search()) std::erase(named.swept, SettingId::rate);
    return named.label_without(setting_.id);
  }

  static bool can_draw(const CellSummary& cell, Column column) {
    if (!(cell.number(column) > 0)) return false;
    if (column == Column::sales_per_second) return true;
    const std::optional<double> requests =
        column == Column::latency_p99_ms ? cell.setting(SettingId::requests) : cell.number(Column::sold);
    return supports_percentile(requests.value_or(0), 0.99);
  }

  // A line for each case, with the other swept settings held still.
  Chart draw(LineChart chart, Column column) const {
    const std::vector<CellList> lines = grouped(cells_, [&](const CellSummary& cell) { return series_name(cell); });
    std::vector<Series> all;
    for (const CellList& line : std::span(lines).first(std::min(lines.size(), kCellsInAChart))) {
      Series& series = all.emplace_back(series_name(*line.front()), line.front()->first().strategy);
      for (const CellSummary* cell : line) {
        if (!can_draw(*cell, column)) continue;
        series.points.emplace_back(place_of(*cell), cell->number(column).value_or(0));
        if (!cell->may_win()) series.crosses.push_back(series.points.back());
      }
      std::ranges::sort(series.points);
    }
    chart.name += "-by-" + setting_.name();
    chart.title += " against " + setting_.name();
    if (all.size() < lines.size()) chart.title += fmt::format(" (the first {} of {} lines)", all.size(), lines.size());
    if (std::ranges::all_of(all, [](const Series& series) { return series.points.empty(); }))
      chart.title += ": too few requests";
    chart.with_markers = is_numeric() || values_.size() <= 30;
    return chart.draw(all);
  }

  const Setting& setting_;
  CellList cells_;
  std::vector<AxisValue> values_;
};

}  // namespace

std::vector<Chart> sweep_charts(const Summary& summary, const std::string& conditions) {
  std::vector<Chart> charts;
  for (const Setting& setting : settings_table()) charts.append_range(Sweep(summary, setting).charts(conditions));
  return charts;
}

}  // namespace stockbench
