#include "results/run.h"

namespace stockbench {

RunSettings run_settings(const Settings& settings, const SettingUse& use) {
  RunSettings values;
  for (const Setting& setting : settings_table()) {
    const double value = setting.get(settings);
    if (use.includes(setting.id) && !setting.type.is_unset(value)) values[setting.id] = value;
  }
  return values;
}

std::string typed_value(const RunSettings& settings, SettingId id) {
  const std::optional<double>& value = settings[id];
  return value ? setting_of(id).type.text(*value) : "none";
}

}  // namespace stockbench
