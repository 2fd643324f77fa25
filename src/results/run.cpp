#include "results/run.h"

#include <fmt/format.h>

#include <algorithm>

namespace stockbench {

RunSettings run_settings(const Settings& settings, const SettingUse& use) {
  RunSettings values;
  for (const Setting& setting : settings_table()) {
    const double value = setting.get(settings);
    if (use.includes(setting.id) && !setting.type.is_unset(value)) values[setting.id] = value;
  }
  return values;
}

std::vector<std::string> setting_differences(const RunSettings& base, const RunSettings& now) {
  std::vector<std::string> differences;
  for (const Setting& setting : settings_table()) {
    const std::string was = typed_value(base, setting.id);
    const std::string is = typed_value(now, setting.id);
    if (was != is) differences.push_back(fmt::format("{} {} instead of {}", setting.name(), is, was));
  }
  return differences;
}

const Evidence::Finding* Evidence::first_doubt() const {
  const auto found = std::ranges::find(findings, name_of(Verdict::inconclusive), &Finding::kind);
  return found == findings.end() ? nullptr : &*found;
}

Verdict Run::verdict_under_load() const {
  if (verdict != Verdict::unsafe) return verdict;
  if (evidence.first_doubt() != nullptr) return Verdict::inconclusive;
  return measures[Column::undersold] > 0 ? Verdict::undersold : Verdict::correct;
}

bool Run::expects(Verdict wanted) const {
  return expect.contains(wanted) || (wanted == Verdict::unsafe && expect.contains(Verdict::violated));
}

std::string typed_value(const RunSettings& settings, SettingId id) {
  const std::optional<double>& value = settings[id];
  return value ? setting_of(id).type.text(*value) : "none";
}

}  // namespace stockbench
