#include "scenario/scenario.h"

#include <algorithm>
#include <cmath>

#include "base/suggestion.h"
#include "base/text.h"
#include "scenario/toml_reading.h"

namespace stockbench {
namespace {

constexpr int64_t kMaxKeyParts = 256;  // the parser's own limit on nested values; it has none on dotted keys

void read_setting(const Setting& setting, const toml::node& node, Sweeps& sweeps, std::vector<std::string>& warnings) {
  if (sweeps.contains(setting.id)) reject(node, setting.key + " is given twice");
  std::vector<double>& values = sweeps[setting.id];
  for (const toml::node* element : read_list(node)) {
    const std::string given = read_scalar(*element, setting.key);
    try {
      std::ranges::copy(parse_sweep(setting, given), std::back_inserter(values));
    } catch (const InputError& error) {
      reject(*element, error.what());
    }
    const std::string warning = sweep_warning(setting, given);
    if (!warning.empty()) warnings.push_back(origin_of(*element) + ": " + warning);
  }
  if (values.empty()) reject(node, setting.key + " needs at least one value");
}

// Settings and inputs may stand among a table's own keys, or in its `settings` table.
KeyReaders with_settings(KeyReaders own, Sweeps& sweeps, UserInputs& inputs, Scenario& scenario) {
  std::vector<std::string>& warnings = scenario.warnings;
  KeyReaders settings = user_input_readers(inputs, scenario.file);
  for (const Setting& setting : settings_table()) {
    settings[setting.key] = [&](const toml::node& node) { read_setting(setting, node, sweeps, warnings); };
  }
  own.insert(settings.begin(), settings.end());
  if (own.contains("repeat")) settings["repeat"] = own["repeat"];
  own["settings"] = [settings](const toml::node& node) { read_table(node, "settings", settings); };
  return own;
}

std::vector<Limit> read_limits(const toml::node& node) {
  if (!node.is_table()) reject(node, "limits must be a table");
  std::vector<Limit> limits;
  for (const auto& [column, bounds] : *node.as_table()) {
    Limit limit{replaced(canonical_name(column.str()), "-", "_"), {}, {}, origin_of(bounds)};
    const auto bound = [](std::optional<double>& target) {
      return [&target](const toml::node& value) {
        target = value.value<double>();
        if (!target || !std::isfinite(*target))
          reject(value, "a limit is a plain number, in its column's unit, as in max = 300");
      };
    };
    if (succeeds([&] { setting_named(column.str()); }))
      reject(bounds, fmt::format("{} is a setting, but it is under [limits]; put a [settings] line above the settings",
                                 limit.column));
    if (!bounds.is_table() || bounds.as_table()->empty()) {
      reject(bounds, fmt::format("write a limit as {} = {{ max = 200 }}, or with min", limit.column));
    }
    read_table(bounds, "a limit", {{"min", bound(limit.least)}, {"max", bound(limit.most)}});
    limits.push_back(limit);
  }
  return limits;
}

void read_expect(const toml::node& node, std::set<Verdict>& expect, std::vector<std::string>& warnings) {
  for (const toml::node* element : read_list(node)) {
    const std::string name = read_text(*element, "expect");
    const auto verdict = verdict_named(canonical_name(name));
    if (!verdict) reject(*element, unknown_name("verdict", name, {kVerdictNames.begin(), kVerdictNames.end()}));
    if (*verdict == Verdict::inconclusive) {
      warnings.push_back(origin_of(*element) +
                         ": expect does not apply to inconclusive; such a run still exits with 4");
    } else if (*verdict != Verdict::correct) {
      expect.insert(*verdict);
    }
  }
}

Case read_case(const toml::node& node, Scenario& scenario) {
  Case entry;
  entry.origin = origin_of(node);
  read_table(
      node, "each [[case]]",
      with_settings(
          {{"name", [&](const toml::node& value) { entry.name = trimmed(read_text(value, "name")); }},
           {"strategy", [&](const toml::node& value) { entry.strategy = trimmed(read_text(value, "strategy")); }},
           {"url",
            [&](const toml::node& list) {
              for (const toml::node* url : read_list(list)) entry.urls.push_back(read_text(*url, "url"));
            }},
           {"expect", [&](const toml::node& value) { read_expect(value, entry.expect, scenario.warnings); }},
           {"limits", [&](const toml::node& value) { entry.limits = read_limits(value); }}},
          entry.settings, entry.inputs, scenario));
  return entry;
}

void refuse_deep_keys(std::string_view toml, const fs::path& source) {
  int64_t number = 0;
  for (const std::string& line : split(toml, '\n')) {
    ++number;
    if (std::ranges::count(line, '.') <= kMaxKeyParts) continue;
    throw InputError("{}:{}: a line may hold at most {} dots, the limit on nesting", source.string(), number,
                     kMaxKeyParts);
  }
}

toml::table parse_toml(std::string_view toml, const fs::path& source) {
  refuse_deep_keys(toml, source);
  try {
    return toml::parse(toml, source.string());
  } catch (const toml::parse_error& error) {
    const std::vector<std::string> lines = split(toml, '\n');
    const std::string& line = lines[std::clamp<size_t>(error.source().begin.line, 1, lines.size()) - 1];
    const bool unquoted = line.contains('=') && line.find_first_of("\"'") == std::string::npos;
    throw InputError(
        "{}:{}: {}{}", source.string(), error.source().begin.line, error.description(),
        unquoted ? "; words and durations go in plain quotes, as in \"50ms\", and numbers take no commas" : "");
  }
}

}  // namespace

Scenario parse_scenario(std::string_view toml, const InputFile& file) {
  Scenario scenario;
  scenario.name = file.path.stem();
  scenario.file = file;
  const auto read_repeat = [&](const toml::node& value) {
    scenario.repeat = to_integer(read_scalar(value, "repeat")).value_or(0);
    if (scenario.repeat < 1 || scenario.repeat > kMaxRuns) reject(value, "repeat takes 1 to " + with_commas(kMaxRuns));
  };
  const auto read_cases = [&](const toml::node& value) {
    for (const toml::node* entry : read_list(value)) scenario.cases.push_back(read_case(*entry, scenario));
  };
  read_table(
      parse_toml(toml, file.path), "a scenario",
      with_settings(
          {{"description", [&](const toml::node& value) { scenario.description = read_text(value, "description"); }},
           {"repeat", read_repeat},
           {"case", read_cases},
           {"limits", [&](const toml::node& value) { scenario.limits = read_limits(value); }},
           {"service", [&](const toml::node& value) { scenario.service = read_service(value, file); }}},
          scenario.settings, scenario.inputs, scenario));
  for (Case& entry : scenario.cases) {
    if (entry.strategy.empty() && scenario.service) entry.strategy = kServiceWorkloadName;
    if (entry.strategy.empty()) throw InputError("{}: a [[case]] needs a strategy", entry.origin);
    const bool is_service = scenario.service && canonical_name(entry.strategy) == kServiceWorkloadName;
    if (!entry.urls.empty() && !is_service)
      throw InputError("{}: url is only for a case of the [service]", entry.origin);
  }
  return scenario;
}

}  // namespace stockbench
