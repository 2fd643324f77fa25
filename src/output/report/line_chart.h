#pragma once

#include "output/report/charts.h"

namespace stockbench {

struct Series {
  std::string name;
  RunStrategy strategy;
  std::vector<Canvas::Point> points = {};
  std::vector<Canvas::Point> crosses = {};  // points that do not count
  std::optional<double> fault = {};

  // With no points.
  static Series of(const CellSummary& cell);
};

// The `max` of a latency.
struct LatencyLimit {
  Column column;
  double millis;

  // "limit of sale p99: 200 ms"
  std::string name() const;
  bool is_of_p99() const { return column == Column::latency_p99_ms || column == Column::sale_latency_p99_ms; }
  bool is_of_sales() const { return name_of(column).starts_with("sale_"); }
  auto operator<=>(const LatencyLimit&) const = default;
};

// No more than a chart can tell apart.
std::vector<LatencyLimit> latency_limits_of(const CellList& cells);
std::vector<LatencyLimit> p99_limits_of(const CellList& cells);
// Whether the limits are all on the sales' latency, so that a chart should draw that.
bool are_all_of_sales(const std::vector<LatencyLimit>& limits);
// A percentile needs at least one request above it.
bool supports_percentile(double requests, double share);

struct LineChart {
  std::string name;
  std::string title;
  std::string subtitle;
  Axis across;
  std::string up;
  double widest_linear;
  bool with_markers = true;
  std::vector<LatencyLimit> limits = {};

  Chart draw(const std::vector<Series>& all) const;
};

}  // namespace stockbench
