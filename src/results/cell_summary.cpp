#include "results/cell_summary.h"

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "base/text.h"
#include "results/harm.h"

namespace stockbench {
namespace {

void aggregate_measures(CellSummary& cell) {
  using Aggregate = ColumnInfo::Aggregate;
  for (const ColumnInfo& column : kColumns) {
    const std::vector<double> values = cell.repeats.values(column.id);
    if (values.empty()) continue;
    const double value = column.aggregate == Aggregate::worst ? std::ranges::max(values) : median(values);
    const bool needs_rounding = values.size() > 1 && value != std::floor(value);
    cell.measures[column.id] = needs_rounding ? to_stored_precision(value) : value;
    if (column.aggregate == Aggregate::median_with_interval) cell.intervals[column.id] = median_interval(values);
  }
}

// A count must keep its limit in every run. A timing is judged by its median, as one slow run is noise.
void check_limit(const ColumnLimit& limit, CellSummary& cell) {
  const ColumnInfo& column = info_of(limit.column);
  std::vector<double> values = cell.repeats.values(column.id);
  if (values.empty()) {
    cell.kept_limits = false;
    cell.doubts.push_back(fmt::format("{} has a limit, but was not measured.", column.name));
    return;
  }
  if (column.unit == ColumnInfo::Unit::timing) values = {median(values)};
  const auto note = [&](double value, double bound) {
    cell.kept_limits = false;
    cell.broken_limits.push_back({limit.column, value, bound});
    cell.findings.push_back(cell.broken_limits.back().text() + ".");
  };
  const auto [lowest, highest] = std::ranges::minmax(values);
  if (limit.most && highest > *limit.most) note(highest, *limit.most);
  if (limit.least && lowest < *limit.least) note(lowest, *limit.least);

  // No share can exceed such a limit, so it was probably meant as a percentage.
  const bool may_be_percent = column.unit == ColumnInfo::Unit::share && limit.most >= 1;
  if (may_be_percent && highest > *limit.most / 100) {
    cell.kept_limits = false;
    cell.doubts.push_back(
        fmt::format("{0} is {1}, and its limit of {2} is ambiguous. A share is from 0 to 1, so write {3} for {2}%.",
                    column.name, percent_text(highest), *limit.most, *limit.most / 100));
  }
}

void check_verdicts(CellSummary& cell) {
  const std::set<Verdict>& expected = cell.first().expect;
  const std::vector<const Run*>& runs = cell.repeats.runs;
  for (const Verdict verdict : {Verdict::violated, Verdict::unsafe, Verdict::inconclusive, Verdict::undersold}) {
    const int64_t count = std::ranges::count(runs, verdict, &Run::verdict);
    if (count == 0) continue;
    const std::string how_often = runs.size() > 1 ? fmt::format(" in {} of {} runs", count, runs.size()) : "";
    if (verdict == Verdict::inconclusive) {
      // A run that could not be judged shows nothing, so it is never what a case expects.
      cell.doubts.push_back(fmt::format("It is {}{}.", name_of(verdict), how_often));
    } else if (!cell.first().expects(verdict)) {
      cell.has_unexpected_verdict = true;
      const std::string instead =
          expected.empty() ? "" : ", but the scenario expects " + joined_names(expected, " or ");
      cell.findings.push_back(fmt::format("It is {}{}{}.", name_of(verdict), how_often, instead));
    }
  }
}

std::string_view unit_in_sentence(Column column) {
  const std::string_view name = name_of(column);
  if (name.ends_with("_ms")) return " ms";
  if (name.ends_with("per_second")) return "/s";
  return name.ends_with("seconds") ? " s" : "";
}

}  // namespace

std::string BrokenLimit::text() const {
  constexpr double kFactorWorthSaying = 2;
  const bool has_factor = is_upper() && factor() >= kFactorWorthSaying && std::isfinite(factor());
  const bool is_whole = value == std::floor(value) && std::abs(value) < 1e15;
  std::string shown = is_whole ? with_commas(std::llround(value)) : rounded(value);
  if (!is_whole && shown == rounded(bound)) shown = fmt::format("{:.6g}", value);
  return fmt::format("{0} is {1}{2}, {3} its limit of {4}{2}{5}", name_of(column), shown, unit_in_sentence(column),
                     is_upper() ? "above" : "below", bound,
                     has_factor ? fmt::format(" ({} times as much)", rounded(factor())) : "");
}

CellSummary CellSummary::of(CellRuns runs) {
  const Verdict verdict = runs.worst().verdict;
  CellSummary cell{std::move(runs), verdict};
  aggregate_measures(cell);
  check_verdicts(cell);
  for (const ColumnLimit& limit : cell.first().evidence.limits) check_limit(limit, cell);
  std::ranges::stable_sort(cell.broken_limits, std::greater(), &BrokenLimit::factor);
  return cell;
}

ExitStatus CellSummary::status() const {
  if (!findings.empty()) return ExitStatus::finding;
  return doubts.empty() ? ExitStatus::ok : ExitStatus::cannot_judge;
}

std::tuple<bool, bool, Verdict, double, double> CellSummary::badness() const {
  double harm = 0;
  for (const HarmColumn& kind : kHarmColumns) harm += number(kind.column).value_or(0);
  return {!findings.empty(), !doubts.empty(), verdict, harm,
          broken_limits.empty() ? 0 : broken_limits.front().factor()};
}

bool CellSummary::fell_behind() const {
  // A backlog counts once it is longer than both of these.
  constexpr double kLeastMillis = 100;
  constexpr double kLeastShare = 0.05;  // of the time that the requests take to arrive at the full rate
  if (rate() == 0) return false;
  const double offered_ms = 1000 * setting(SettingId::requests).value_or(0) / rate();
  return number(Column::backlog_ms) > std::max(kLeastMillis, kLeastShare * offered_ms);
}

double CellSummary::client_cpu_share(const Environment& environment) const {
  constexpr double kLeastSeconds = 0.1;  // CPU time is not exact enough for less
  const double seconds = number(Column::seconds).value_or(0);
  if (seconds < kLeastSeconds) return 0;
  const double cores = environment.cpu_limit.value_or(static_cast<double>(environment.cores));
  // During a ramp the load is half as high on average.
  const double ramp_seconds = std::min(setting(SettingId::ramp).value_or(0) / 1e9, seconds);
  return number(Column::client_cpu_seconds).value_or(0) / (cores * (seconds - ramp_seconds / 2));
}

CellList where(CellList cells, const std::function<bool(const CellSummary&)>& applies) {
  std::erase_if(cells, [&](const CellSummary* cell) { return !applies(*cell); });
  return cells;
}

std::vector<CellList> by_case(const CellList& cells) {
  return grouped(cells, [](const CellSummary& cell) { return cell.first().case_name; });
}

const CellSummary& worst_of(const CellList& cells) {
  return **std::ranges::max_element(cells, {}, &CellSummary::badness);
}

std::string listed(std::vector<std::string> names) {
  constexpr size_t kMostNames = 6;
  if (names.size() <= kMostNames) return fmt::to_string(fmt::join(names, ", "));
  const size_t more = names.size() - kMostNames;
  names.resize(kMostNames);
  return fmt::format("{} and {} more", fmt::join(names, ", "), more);
}

std::string labels_of(const CellList& cells) {
  std::vector<std::string> names;
  for (const CellList& of_case : by_case(cells)) {
    const CellSummary& cell = *of_case.front();
    names.push_back(of_case.size() == 1
                        ? cell.label()
                        : fmt::format("{} ({})", cell.first().case_name, counted(std::ssize(of_case), "cell")));
  }
  return listed(std::move(names));
}

}  // namespace stockbench
