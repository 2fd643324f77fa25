#include "results/result.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "results/columns.h"

namespace stockbench {
namespace {

// With a duration, the count of requests is an outcome and not a setting.
std::string identifying_text(const Json& run, const std::string& column) {
  return column == "requests" && !field(run, "duration_ms").is_null() ? "" : text_in(run, column);
}

// A setting that merely follows from an earlier one, as stock does from requests, would add nothing to a label.
void label_siblings(const std::vector<CellRuns*>& siblings) {
  std::vector<std::string> labels(siblings.size());
  std::vector<std::string> swept;
  size_t distinct = 1;
  for (const Setting& setting : settings_table()) {
    if (distinct == siblings.size()) break;
    const std::string column = setting.column();
    std::vector<std::string> longer = labels;
    for (size_t at = 0; at < siblings.size(); ++at) {
      const Json& run = siblings[at]->first();
      const bool set = !identifying_text(run, column).empty();
      longer[at] += fmt::format(" {}={}", setting.name(), set ? setting_as_typed(setting, field(run, column)) : "none");
    }
    const size_t now = std::set<std::string>(longer.begin(), longer.end()).size();
    if (now == distinct) continue;
    distinct = now;
    labels = std::move(longer);
    swept.push_back(setting.name());
  }
  for (size_t at = 0; at < siblings.size(); ++at) {
    siblings[at]->label = text_in(siblings[at]->first(), "case") + labels[at];
    siblings[at]->swept = swept;
  }
}

}  // namespace

Verdict verdict_of(const Json& run) { return verdict_named(text_in(run, "verdict")).value_or(Verdict::inconclusive); }

const Json& CellRuns::worst() const {
  return **std::ranges::max_element(runs, {}, [](const Json* run) {
    return std::pair(verdict_of(*run), !field(field(*run, "evidence"), "findings").empty());
  });
}

std::vector<double> CellRuns::values(std::string_view column) const {
  std::vector<double> values;
  for (const Json* run : runs) {
    if (const auto value = number_in(*run, column)) values.push_back(*value);
  }
  return values;
}

std::vector<CellRuns> cells_of(const std::vector<Json>& runs) {
  std::vector<std::string> columns = {"case", "strategy"};
  for (const Setting& setting : settings_table()) columns.push_back(setting.column());
  std::vector<CellRuns> cells;
  std::unordered_map<std::string, size_t> places;
  for (const Json& run : runs) {
    std::string key;
    for (const std::string& column : columns) key.append(identifying_text(run, column)).push_back('\n');
    const auto [place, is_new] = places.emplace(key, cells.size());
    if (is_new) cells.push_back({key, "", {}, {}});
    cells[place->second].runs.push_back(&run);
  }
  std::map<std::string, std::vector<CellRuns*>> by_case;
  for (CellRuns& cell : cells)
    by_case[text_in(cell.first(), "case") + "\n" + text_in(cell.first(), "strategy")].push_back(&cell);
  for (const auto& [name, siblings] : by_case) label_siblings(siblings);
  return cells;
}

std::string server_of(const Json& environment) {
  const std::string version = text_in(environment, "server_version");
  return text_in(environment, "server") + " " + version.substr(0, version.find('-'));
}

}  // namespace stockbench
