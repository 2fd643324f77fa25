#include "results/summary.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "results/columns.h"
#include "results/statistics.h"

namespace stockbench {
namespace {

void append_measures(const CellRuns& cell, Json& row) {
  for (const Column& column : measured_columns()) {
    const std::vector<double> values = cell.values(column.name);
    Json value;
    if (!values.empty()) {
      const double middle = column.over == Column::Over::worst ? std::ranges::max(values) : median(values);
      const bool whole = middle == std::floor(middle) && std::abs(middle) < 1e18;
      value = whole ? Json(static_cast<int64_t>(middle)) : measured(middle);
    }
    append(row, column.name, value);
    if (column.over != Column::Over::median_with_interval) continue;
    const auto interval = median_interval(values);
    append(row, column.name + "_low", interval ? Json(interval->low) : Json());
    append(row, column.name + "_high", interval ? Json(interval->high) : Json());
  }
}

// A count must keep its limit in every run. A timing is judged by its median, as one slow run is noise.
void check_limit(const Json& limit, CellSummary& summary) {
  const std::string column = text_in(limit, "column");
  std::vector<double> values = summary.cell.values(column);
  if (values.empty()) {
    summary.kept_limits = false;
    summary.doubts.push_back(fmt::format("{} has a limit, but was not measured.", column));
    return;
  }
  if (column.ends_with("_ms") || column.find("second") != std::string::npos) values = {median(values)};
  const auto note = [&](double value, std::string_view side, double bound) {
    summary.kept_limits = false;
    summary.findings.push_back(fmt::format("{} is {:.6g}, {} its limit of {}.", column, value, side, bound));
  };
  const auto [lowest, highest] = std::ranges::minmax(values);
  if (const auto most = number_in(limit, "max"); most && highest > *most) note(highest, "above", *most);
  if (const auto least = number_in(limit, "min"); least && lowest < *least) note(lowest, "below", *least);
}

void check_verdicts(CellSummary& summary) {
  const std::string expected = text_in(summary.cell.first(), "expect");
  for (const Verdict verdict : {Verdict::violated, Verdict::inconclusive, Verdict::undersold}) {
    const int64_t count =
        std::ranges::count(summary.cell.runs, verdict, [](const Json* run) { return verdict_of(*run); });
    // A run that could not be judged shows nothing, so it is never what a case expects.
    const bool is_expected = verdict != Verdict::inconclusive && expected.find(name_of(verdict)) != std::string::npos;
    if (count == 0 || is_expected) continue;
    const size_t runs = summary.cell.runs.size();
    (verdict == Verdict::inconclusive ? summary.doubts : summary.findings)
        .push_back(fmt::format("It is {}{}{}.", name_of(verdict),
                               runs > 1 ? fmt::format(" in {} of {} runs", count, runs) : "",
                               expected.empty() || verdict == Verdict::inconclusive
                                   ? ""
                                   : ", but the scenario expects " + replaced(expected, " ", " or ")));
  }
}

CellSummary summarise(CellRuns runs) {
  const Verdict verdict = verdict_of(runs.worst());
  CellSummary summary{std::move(runs), verdict, Json::object(), {}, {}};
  const Json& first = summary.cell.first();
  Json& row = summary.row;
  for (const char* name : {"scenario", "case", "strategy"}) append(row, name, field(first, name));
  append(row, "label", summary.cell.label);
  append(row, "repeats", summary.cell.runs.size());
  for (const Setting& setting : settings_table()) append(row, setting.column(), field(first, setting.column()));
  append(row, "verdict", name_of(verdict));
  append(row, "expect", field(first, "expect"));
  append_measures(summary.cell, row);
  check_verdicts(summary);
  const Json& limits = field(field(first, "evidence"), "limits");
  for (const Json& limit : limits) check_limit(limit, summary);
  append(row, "kept_limits", limits.empty() ? Json() : Json(summary.kept_limits));
  append(row, "findings", summary.findings);
  append(row, "rank", nullptr);
  append(row, "capacity", nullptr);
  return summary;
}

}  // namespace

std::vector<std::string> CellSummary::evidence() const {
  std::vector<std::string> sentences;
  for (const Json& finding : field(field(cell.worst(), "evidence"), "findings"))
    sentences.push_back(text_in(finding, "text"));
  return sentences;
}

Summary::Summary(const Result& result) : environment(result.environment) {
  for (CellRuns& runs : cells_of(result.runs)) cells.push_back(summarise(std::move(runs)));
  draw_conclusions(*this);
  add_cautions(*this);
}

ExitStatus Summary::status() const {
  if (std::ranges::any_of(cells, [](const CellSummary& cell) { return !cell.findings.empty(); }))
    return ExitStatus::finding;
  const bool doubtful = std::ranges::any_of(cells, [](const CellSummary& cell) { return !cell.doubts.empty(); });
  return doubtful ? ExitStatus::cannot_judge : ExitStatus::ok;
}

std::string Summary::conditions() const {
  const std::string redis = text_in(environment, "redis_version");
  const std::string redis_server = text_in(environment, "redis_server");
  std::string cores = counted(to_integer(text_in(environment, "cores")).value_or(0), "core");
  if (const auto limit = number_in(environment, "cpu_limit")) cores += fmt::format(" (CPU limit {})", *limit);
  return fmt::format(
      "{} ({}, {}){}, {}", server_of(environment),
      field(environment, "server_is_private") == true ? "private" : "yours",
      text_in(environment, "innodb_flush_log_at_trx_commit") == "1" ? "durable commits" : "commits not durable",
      redis.empty() ? "" : fmt::format(", {} {}", redis_server.empty() ? "Redis" : redis_server, redis), cores);
}

std::string Summary::load() const {
  std::vector<std::string> parts;
  for (const Setting& setting : settings_table()) {
    const std::string column = setting.column();
    const Json& value = field(cells.front().row, column);
    if (value.is_null() || std::ranges::count(cells, value, [&](const CellSummary& cell) {
                             return field(cell.row, column);
                           }) != std::ssize(cells)) {
      continue;
    }
    const std::string typed = setting_as_typed(setting, value);
    const bool always = setting.name() == "threads" || setting.name() == "requests" || setting.name() == "stock" ||
                        setting.name() == "pool";
    if (setting.name() == "users" ? value == field(cells.front().row, "requests")
                                  : !always && typed == setting.default_text)
      continue;
    parts.push_back(setting.name() + " " +
                    (setting.type.kind == ValueType::Kind::count && value.is_number_integer()
                         ? with_commas(value.get<int64_t>())
                         : typed));
  }
  if (const size_t repeats = cells.front().cell.runs.size(); repeats > 1)
    parts.push_back(fmt::format("medians of {} repeats", repeats));
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace stockbench
