#include "output/summary_grids.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "results/answer.h"
#include "results/harm.h"

namespace stockbench {
namespace {

using Tone = Grid::Tone;

std::string figure(std::optional<double> value) { return value ? rounded(*value) : "-"; }

Grid::Entry column_entry(Column column, std::string text, Tone tone) {
  return {std::move(text), tone, std::string(name_of(column))};
}

Grid::Entry count_entry(const CellSummary& cell, Column column, Tone if_any = Tone::plain) {
  const auto value = cell.number(column);
  return column_entry(column, value ? with_commas(std::llround(*value)) : "-", value > 0 ? if_any : Tone::plain);
}

Grid::Entry timing_entry(const CellSummary& cell, Column column) {
  const auto value = cell.number(column);
  if (std::ranges::contains(cell.broken_limits, column, &BrokenLimit::column))
    return column_entry(column, figure(value), Tone::bad);
  return column_entry(column, figure(value), cell.may_win() || !value ? Tone::plain : Tone::faint);
}

Grid::Entry speed_entry(const CellSummary& cell) {
  Grid::Entry entry = timing_entry(cell, Column::sales_per_second);
  if (!cell.may_win() && cell.number(Column::sales_per_second)) entry.text = "(" + entry.text + ")";
  return entry;
}

Grid::Entry interval_entry(const CellSummary& cell) {
  const std::optional<Interval>& interval = cell.intervals[Column::sales_per_second];
  return {interval ? rounded(interval->low) + "-" + rounded(interval->high) : "-", Tone::faint};
}

Grid::Entry failed_entry(const CellSummary& cell) {
  const double share = cell.number(Column::failed_share).value_or(0);
  return column_entry(Column::failed_share, percent_text(share),
                      share > kMostFailedShare ? Tone::warning : Tone::plain);
}

Grid::Entry search_entry(const CellSummary& cell) {
  const std::optional<SearchOutcome> search = cell.first().search;
  return {std::string(search ? name_of(*search) : "-"),
          search == SearchOutcome::incomplete ? Tone::warning : Tone::plain, "search"};
}

// A service's own deadlocks cannot be told from others on its server.
Grid::Entry deadlocks_entry(const CellSummary& cell) {
  const Column column = cell.number(Column::deadlocks) ? Column::deadlocks : Column::deadlocks_server_wide;
  return count_entry(cell, column, Tone::warning);
}

// Correct data is not shown as a success where the buyers were not served well.
Grid::Entry verdict_entry(const CellSummary& cell) {
  const bool falls_short = cell.verdict == Verdict::correct && (!cell.may_win() || cell.fell_behind());
  return {std::string(name_of(cell.verdict)), falls_short ? Tone::plain : tone_of(cell.verdict), "verdict"};
}

Grid::Entry limits_entry(const CellSummary& cell) {
  if (!cell.broken_limits.empty()) return {"exceeded", Tone::bad};
  if (!cell.kept_limits) return {"unknown", Tone::warning};
  return {cell.has_limits() ? "kept" : "-"};
}

bool has_limit_on(const CellSummary& cell, Column column) {
  return std::ranges::contains(cell.first().evidence.limits, column, &ColumnLimit::column);
}

// Chooses the columns by what the cells have to show.
class VerdictGrid {
 public:
  explicit VerdictGrid(const CellList& cells) : cells_(cells) {
    grid_.rows.resize(cells.size());
    add_judgement();
    add_outcomes();
    add_harm();
    add_speed();
    add_latency();
    grid_.spare_headings = {"p50 ms", "sold out", "sale p99 ms", "undersold", "95% interval"};
  }

  Grid take() { return std::move(grid_); }

 private:
  template <class Predicate>
  bool any(Predicate holds) const {
    return std::ranges::any_of(cells_,
                               [&](const CellSummary* cell) { return static_cast<bool>(std::invoke(holds, *cell)); });
  }

  void add(std::string_view heading, const std::function<Grid::Entry(const CellSummary&)>& entry_of) {
    grid_.headings.emplace_back(heading);
    for (size_t row = 0; row < cells_.size(); ++row) grid_.rows[row].push_back(entry_of(*cells_[row]));
  }

  void add_count(std::string_view heading, Column column, Tone if_any = Tone::plain) {
    add(heading, [=](const CellSummary& cell) { return count_entry(cell, column, if_any); });
  }

  void add_timing(std::string_view heading, Column column) {
    add(heading, [=](const CellSummary& cell) { return timing_entry(cell, column); });
  }

  void add_judgement() {
    add("case", [](const CellSummary& cell) { return Grid::Entry{cell.short_label()}; });
    add("verdict", verdict_entry);
    if (any([](const CellSummary& cell) { return cell.first().search; })) add("search", search_entry);
    if (any(&CellSummary::has_limits)) add("limits", limits_entry);
    grid_.text_columns = grid_.headings.size();
  }

  void add_outcomes() {
    add("failed", failed_entry);
    add_count("sold", Column::sold);
    add_count("sold out", Column::sold_out);
    if (any([](const CellSummary& cell) { return cell.number(Column::refused) > 0; }))
      add_count("refused", Column::refused);
    if (any([](const CellSummary& cell) { return cell.number(Column::replayed); }))
      add_count("replayed", Column::replayed);
  }

  void add_harm() {
    for (const HarmColumn& harm : kHarmColumns) {
      const bool occurred = any([&](const CellSummary& cell) { return suffered(cell, harm.column); });
      if (occurred || harm.column == Column::lost_updates)
        add_count(harm.heading, harm.column, harm.column == Column::undersold ? Tone::warning : Tone::bad);
    }
    add("deadlocks", deadlocks_entry);
  }

  void add_speed() {
    if (any(&CellSummary::is_from_capacity_search)) {
      add("capacity/s",
          [](const CellSummary& cell) { return Grid::Entry{figure(cell.capacity), Tone::plain, "capacity"}; });
    }
    if (!any(&CellSummary::is_from_capacity_search) || any([](const CellSummary& cell) { return cell.rate() == 0; }))
      add("sales/s", speed_entry);
    if (any([](const CellSummary& cell) { return cell.rate() == 0 && cell.intervals[Column::sales_per_second]; }))
      add("95% interval", interval_entry);
  }

  void add_latency() {
    add_timing("p50 ms", Column::latency_p50_ms);
    const auto limits_sales = [](const CellSummary& cell) { return has_limit_on(cell, Column::sale_latency_p99_ms); };
    // Quick refusals can hide how long the sales took.
    const auto has_refusals = [](const CellSummary& cell) {
      return cell.rate() > 0 && cell.number(Column::sold_out) > 0;
    };
    if (any(limits_sales) || any(has_refusals)) add_timing("sale p99 ms", Column::sale_latency_p99_ms);
    add_timing("p99 ms", Column::latency_p99_ms);
  }

  const CellList& cells_;
  Grid grid_;
};

// "violated in 2"; the worst verdict only.
Grid::Entry verdicts_entry(const CellList& cells) {
  const Verdict worst = std::ranges::max(cells, {}, &CellSummary::verdict)->verdict;
  const auto count = std::ranges::count(cells, worst, &CellSummary::verdict);
  const bool falls_short = worst == Verdict::correct && !std::ranges::all_of(cells, &CellSummary::may_win);
  return {fmt::format("{} in {} of {}", name_of(worst), count, cells.size()),
          falls_short ? Tone::plain : tone_of(worst)};
}

// "120 to 4,100"
Grid::Entry range_entry(const CellList& cells, Column column) {
  std::vector<double> values;
  for (const CellSummary* cell : cells) {
    const std::optional<double> value = cell->number(column);
    if (value && cell->has_valid_timings()) values.push_back(*value);
  }
  if (values.empty()) return {"-"};
  return {fmt::format("{} to {}", rounded(std::ranges::min(values)), rounded(std::ranges::max(values)))};
}

Grid::Entry fastest_entry(const CellList& cells) {
  const CellSummary& best = *std::ranges::max(cells, {}, [](const CellSummary* cell) {
    return std::pair(cell->may_win(), cell->number(Column::sales_per_second));
  });
  const bool ever_broke =
      std::ranges::any_of(cells, [](const CellSummary* cell) { return cell->verdict >= Verdict::unsafe; });
  return {best.may_win() && !ever_broke ? trimmed(best.label().substr(best.first().case_name.size())) : "-"};
}

}  // namespace

Tone tone_of(Verdict verdict) {
  if (verdict == Verdict::correct) return Tone::good;
  return verdict >= Verdict::unsafe ? Tone::bad : Tone::warning;
}

Grid verdict_grid(const CellList& cells) { return VerdictGrid(cells).take(); }

bool is_large_sweep(const CellList& cells) {
  constexpr size_t kMostRows = 16;
  return cells.size() > kMostRows && 2 * by_case(cells).size() <= cells.size();
}

Grid sweep_grid(const CellList& cells) {
  const bool has_limits = std::ranges::any_of(cells, &CellSummary::has_limits);
  Grid grid{{"case", "worst verdict", "limits", "fastest at", "sales/s", "p99 ms"}, 4};
  for (const CellList& of_case : by_case(cells)) {
    const auto exceeded =
        std::ranges::count_if(of_case, [](const CellSummary* cell) { return !cell->broken_limits.empty(); });
    const Grid::Entry limits = exceeded > 0 ? Grid::Entry{fmt::format("exceeded in {}", exceeded), Tone::bad}
                                            : limits_entry(worst_of(of_case));
    grid.rows.push_back({{of_case.front()->first().case_name},
                         verdicts_entry(of_case),
                         limits,
                         fastest_entry(of_case),
                         range_entry(of_case, Column::sales_per_second),
                         range_entry(of_case, Column::latency_p99_ms)});
  }
  if (!has_limits) grid.remove_column("limits");
  return grid;
}

Grid step_grid(const CellSummary& cell) {
  Grid grid{{"step of " + cell.label(), "requests", "p50 ms", "p99 ms", "max ms"}, 1};
  for (const Evidence::StepLatency& step : cell.repeats.worst().evidence.steps) {
    grid.rows.push_back({{step.name},
                         {with_commas(step.count)},
                         {rounded(step.p50_ms)},
                         {rounded(step.p99_ms)},
                         {rounded(step.max_ms)}});
  }
  return grid;
}

}  // namespace stockbench
