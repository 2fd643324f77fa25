#include "results/change.h"

#include <cmath>

#include "base/text.h"

namespace stockbench {
namespace {

using Kind = MetricInfo::Kind;

// A value that rounds to zero gets no minus sign.
std::string with_sign(double value, int decimals) {
  const double unit = std::pow(10, decimals);
  return fmt::format("{:+.{}f}", std::round(value * unit) / unit + 0.0, decimals);
}

}  // namespace

const MetricInfo& info_of(Metric metric) {
  static constexpr std::array kMetrics = std::to_array<MetricInfo>({
      {"sales_per_second", "sales/s", "Throughput", Kind::speed},
      {"total_sales_per_second", "sales/s, total", "The total throughput of all slices", Kind::speed},
      {"whole_run_sales_per_second", "sales/s, whole runs", "The throughput of whole runs", Kind::speed},
      {"sale_latency_p99_ms", "sale p99 ms", "The p99 latency of a sale", Kind::latency},
      {"failed_share", "failed", "The failed share", Kind::share},
      {"statements_per_sale", "statements/sale", "", Kind::count},
      {"commands_per_sale", "commands/sale", "", Kind::count},
      {"retries_per_sale", "retries/sale", "", Kind::count},
  });
  static_assert(kMetrics.size() == std::to_underlying(Metric::retries) + 1);
  return kMetrics[std::to_underlying(metric)];
}

Change Change::of_logs(Metric metric, double base, double now, double estimate, Interval interval) {
  const auto relative = [](double log) { return std::isfinite(log) ? std::expm1(log) : log; };
  return {metric, base, now, relative(estimate), {relative(interval.low), relative(interval.high)}};
}

std::string Change::value_text(double value) const {
  return info_of(metric).kind == Kind::share ? percent_text(value) : rounded(value);
}

std::string Change::change_text(double change) const {
  const MetricInfo& info = info_of(metric);
  if (info.kind == Kind::count) return with_sign(change, 2);
  return with_sign(100 * change, 1) + (info.is_relative() ? "%" : " pt");
}

std::string Change::interval_text() const {
  const auto end_text = [&](double end) { return std::isfinite(end) ? change_text(end) : "unknown"; };
  if (!std::isfinite(interval.low) && !std::isfinite(interval.high)) return "unknown";
  return end_text(interval.low) + " to " + end_text(interval.high);
}

}  // namespace stockbench
