#include "results/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace stockbench {
namespace {

// A search for capacity varies the rate, and with it the length of the run and the stock.
bool varies_in_a_search(SettingId id, const std::vector<CellRuns*>& siblings) {
  std::map<int64_t, std::optional<double>> value_in_search;
  return std::ranges::any_of(siblings, [&](const CellRuns* cell) {
    const std::optional<int64_t> search = cell->first().evidence.capacity_search;
    const std::optional<double> value = cell->key.settings[id];
    return search && (id == SettingId::rate || value_in_search.try_emplace(*search, value).first->second != value);
  });
}

// The settings that tell the cells of one case apart. One that only follows from an earlier one, as stock does from
// requests, tells no more cells apart, and is left out.
std::vector<SettingId> swept_settings(const std::vector<CellRuns*>& siblings) {
  std::vector<SettingId> swept;
  std::vector<std::vector<std::optional<double>>> values_so_far(siblings.size());
  size_t distinct = 1;
  auto candidates = kSettingIds;
  // A search chooses these by the speed, so they can follow from a later setting.
  const auto is_chosen = [](SettingId id) {
    return id == SettingId::duration || id == SettingId::stock || id == SettingId::timeout;
  };
  if (varies_in_a_search(SettingId::rate, siblings)) std::ranges::stable_partition(candidates, std::not_fn(is_chosen));
  for (const SettingId id : candidates) {
    if (distinct == siblings.size()) break;
    if (varies_in_a_search(id, siblings)) continue;
    auto with_this_one = values_so_far;
    for (size_t cell = 0; cell < siblings.size(); ++cell)
      with_this_one[cell].push_back(siblings[cell]->key.settings[id]);
    const size_t now_distinct = std::set(with_this_one.begin(), with_this_one.end()).size();
    if (now_distinct == distinct) continue;
    distinct = now_distinct;
    values_so_far = std::move(with_this_one);
    swept.push_back(id);
  }
  if (varies_in_a_search(SettingId::rate, siblings)) swept.push_back(SettingId::rate);
  return swept;
}

}  // namespace

CellKey CellKey::of(const Run& run) {
  CellKey key{run.case_name, run.strategy.name, run.settings};
  // With a duration, the count of requests is an outcome and not a setting.
  if (key.settings[SettingId::duration]) key.settings[SettingId::requests].reset();
  return key;
}

bool CellKey::operator<(const CellKey& other) const {
  if (case_name != other.case_name) return case_name < other.case_name;
  if (strategy != other.strategy) return strategy < other.strategy;
  return settings < other.settings;
}

std::string CellRuns::label_without(std::optional<SettingId> left_out) const {
  std::string label = key.case_name;
  for (const SettingId id : swept) {
    if (id != left_out) label += fmt::format(" {}={}", setting_of(id).name(), typed_value(key.settings, id));
  }
  return label;
}

const Run& CellRuns::worst() const {
  const auto badness = [](const Run* run) { return std::pair(run->verdict, !run->evidence.findings.empty()); };
  return **std::ranges::max_element(runs, {}, badness);
}

Verdict CellRuns::verdict_under_load() const {
  Verdict verdict = Verdict::correct;
  for (const Run* run : runs) verdict = std::max(verdict, run->verdict_under_load());
  return verdict;
}

std::vector<double> CellRuns::values(Column column) const {
  std::vector<double> values;
  for (const Run* run : runs) {
    if (const std::optional<double> value = run->measures[column]) values.push_back(*value);
  }
  return values;
}

std::vector<CellRuns> cells_of(const std::vector<Run>& runs) {
  std::vector<CellRuns> cells;
  std::map<CellKey, size_t> indexes;
  for (const Run& run : runs) {
    const auto [entry, is_new] = indexes.try_emplace(CellKey::of(run), cells.size());
    if (is_new) cells.push_back({entry->first});
    cells[entry->second].runs.push_back(&run);
  }

  std::map<std::pair<std::string, std::string>, std::vector<CellRuns*>> by_case;
  for (CellRuns& cell : cells) by_case[{cell.key.case_name, cell.key.strategy}].push_back(&cell);
  for (const auto& [names, siblings] : by_case) {
    const std::vector<SettingId> swept = swept_settings(siblings);
    for (CellRuns* cell : siblings) cell->swept = swept;
  }
  return cells;
}

}  // namespace stockbench
