#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <ranges>

#include "base/text.h"
#include "output/report/charts.h"

namespace stockbench {
namespace {

struct Part {
  Column column;
  const char* name;
  const char* colour;
};

constexpr std::array kOutcomeParts =
    std::to_array<Part>({{Column::sold, "sold", "#0072b2"},
                         {Column::sold_out, "sold out", "#cfd6dd"},
                         {Column::refused, "refused", "#8a949e"},
                         {Column::cancelled, "cancelled", "#88ccee"},
                         {Column::failed_deadlock, "failed: deadlock", "#d55e00"},
                         {Column::failed_conflict, "failed: conflict", "#f0e442"},
                         {Column::failed_lock_timeout, "failed: lock timeout", "#e69f00"},
                         {Column::failed_pool_timeout, "failed: pool timeout", "#cc79a7"},
                         {Column::failed_connection, "failed: connection", "#882255"},
                         {Column::failed_other, "failed: other", "#663333"},
                         {Column::unknown, "unknown", "#000000"}});
// The wait for a thread is left out. Under a backlog it is far longer than all of these, and it follows from them.
constexpr std::array kTimeParts = std::to_array<Part>({{Column::time_pool_ms, "waiting for a connection", "#cfd6dd"},
                                                       {Column::time_lock_ms, "waiting for the lock", "#e69f00"},
                                                       {Column::time_sql_ms, "SQL", "#0072b2"},
                                                       {Column::time_commit_ms, "COMMIT", "#88ccee"},
                                                       {Column::time_redis_ms, "Redis", "#d55e00"},
                                                       {Column::time_service_ms, "the service", "#332288"},
                                                       {Column::time_work_ms, "work and stalls", "#009e73"},
                                                       {Column::time_backoff_ms, "backoff", "#cc79a7"}});
constexpr Part kWaitForThread = {Column::time_thread_ms, "before that: waiting for a thread", ""};

double mean_of(const CellSummary& cell, const Part& part) {
  const std::vector<double> values = cell.repeats.values(part.column);
  return values.empty() ? 0
                        : std::max(std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()), 0.0);
}

double total_of(const CellSummary& cell, std::span<const Part> parts) {
  double total = 0;
  for (const Part& part : parts) total += mean_of(cell, part);
  return total;
}

Grid shares_grid(const CellSummary& cell, std::span<const Part> parts, std::string what, std::string unit) {
  Grid grid{{std::move(what), std::move(unit), "share"}, 1};
  for (const Part& part : parts) {
    const double mean = mean_of(cell, part);
    const std::string amount =
        info_of(part.column).unit == ColumnInfo::Unit::count ? with_commas(std::llround(mean)) : rounded(mean);
    if (mean > 0) grid.rows.push_back({{part.name}, {amount}, {percent_text(mean / total_of(cell, parts))}});
  }
  return grid;
}

// Means, as medians would not add up. `note` words the figure beside a row, from the row's total.
Chart stacked_chart(const char* name, const char* title, const char* axis_title, const Subject& subject,
                    std::span<const Part> all_parts,
                    const std::function<std::string(const CellSummary&, double)>& note) {
  auto parts = std::ranges::to<std::vector>(all_parts);
  std::erase_if(parts, [&](const Part& part) {
    return std::ranges::none_of(subject.cells, [&](const CellSummary* cell) { return mean_of(*cell, part) > 0; });
  });
  std::vector<std::pair<std::string, Pen>> legend;
  for (const Part& part : parts) legend.emplace_back(part.name, Pen{part.colour});
  size_t widest_note = 0;
  for (const CellSummary* cell : subject.cells)
    widest_note = std::max(widest_note, note(*cell, total_of(*cell, parts)).size());
  Canvas canvas =
      Canvas::with_rows(title, subject.conditions, row_labels(subject.cells), Axis::fitting(axis_title, {100}, 1),
                        static_cast<int>(widest_note) * Canvas::kLetterWidth + 30, legend);
  for (double row = 0; const CellSummary* cell : subject.cells) {
    const double total = total_of(*cell, parts);
    for (double left = 0; const Part& part : parts) {
      const double share = total > 0 ? 100 * mean_of(*cell, part) / total : 0;
      canvas.bar(row, left, left + share, part.colour);
      left += share;
    }
    canvas.text_beside({100, row++}, note(*cell, total), kFaint);
  }
  return canvas.finish(name);
}

}  // namespace

Chart outcomes_chart(const Subject& subject) {
  return stacked_chart(
      "outcomes", "What became of the requests", "% of requests", subject, kOutcomeParts,
      [](const CellSummary& cell, double) { return cell.may_win() ? "correct" : disqualification(cell); });
}

Chart time_spent_chart(const Subject& subject) {
  const auto note = [](const CellSummary& cell, double total) {
    constexpr double kShareWorthSaying = 0.1;
    const double waited = mean_of(cell, kWaitForThread);
    return rounded(total) + " ms" +
           (waited > kShareWorthSaying * total ? fmt::format(", after {} ms for a thread", rounded(waited)) : "");
  };
  return stacked_chart("time-spent", "Where the time went", "% of the mean request's time in its thread", subject,
                       kTimeParts, note);
}

Grid outcomes_grid(const CellSummary& cell) {
  return shares_grid(cell, kOutcomeParts, "What became of the requests", "requests");
}

Grid time_spent_grid(const CellSummary& cell) {
  Grid grid = shares_grid(cell, kTimeParts, "Where the time went", "ms per request");
  if (const double waited = mean_of(cell, kWaitForThread); waited > 0)
    grid.rows.push_back({{kWaitForThread.name}, {rounded(waited)}, {}});
  return grid;
}

}  // namespace stockbench
