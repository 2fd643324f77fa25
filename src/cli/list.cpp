#include <spdlog/spdlog.h>

#include "base/suggestion.h"
#include "cli/options.h"
#include "session/catalog.h"

namespace stockbench {
namespace {

std::string paragraph(const std::string& text) { return wrapped(one_line(text), kTerminalWidth) + "\n"; }

std::string everything() {
  const auto line = [](std::string_view name, const std::string& about) {
    return shortened(fmt::format("  {:<28} {}", name, about), kTerminalWidth) + "\n";
  };
  std::string text = "Strategies:\n";
  for (const WorkloadRef& workload : named_workloads()) text += line(workload->name(), workload->info().summary);
  text += "\nScenarios:\n";
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    const std::string description = load_scenario(scenario.name).description;
    text += line(scenario.name, description.substr(0, description.find('\n')));
  }
  return text + "\n`stockbench list NAME` describes one, and `stockbench list settings` the settings.\n";
}

std::string about_workload(const Workload& workload) {
  const WorkloadInfo& info = workload.info();
  std::string text = paragraph(info.name + ": " + info.summary) + "\n" + paragraph("Guarantee: " + info.guarantee);
  if (!info.protocol.empty()) text += fmt::format("\nOne sale:\n  {}\n", fmt::join(info.protocol, "\n  "));
  std::vector<std::string> own;
  std::vector<std::string> defaults;
  std::vector<std::string> ignored;
  const SettingUse& use = workload.settings();
  for (const Setting& setting : settings_table()) {
    const bool is_opt_in = setting.traits.scope == Setting::Scope::opt_in;
    if (is_opt_in && use.includes(setting.id)) own.push_back(setting.name());
    if (!is_opt_in && !use.includes(setting.id)) ignored.push_back(setting.name());
    if (use.defaults.contains(setting.id)) defaults.push_back(setting.name() + "=" + use.defaults.at(setting.id));
  }
  std::ranges::sort(defaults);
  const auto listed = [](const char* title, const std::vector<std::string>& items) {
    return items.empty() ? "" : paragraph(fmt::format("{}: {}", title, fmt::join(items, ", ")));
  };
  const std::string settings =
      listed("Its own settings", own) + listed("Its own defaults", defaults) + listed("It ignores", ignored);
  return text + (settings.empty() ? "" : "\n") + settings;
}

// Markdown, since docs/settings.md is this table.
std::string about_settings() {
  std::string text = "| Setting | Meaning | Values | Default |\n|---|---|---|---|\n";
  for (const Setting& setting : settings_table()) {
    std::string defaults = setting.default_text;
    for (const WorkloadRef& workload : named_workloads()) {
      if (workload->settings().defaults.contains(setting.id)) {
        defaults += fmt::format("; {} for {}", workload->settings().defaults.at(setting.id), workload->name());
      }
    }
    text += fmt::format("| `{}`{} | {} | {} | {} |\n", setting.name(),
                        setting.traits.scope == Setting::Scope::opt_in ? " †" : "", setting.help, setting.type.range(),
                        defaults);
  }
  return text + "\n† Not every strategy uses this setting. `stockbench list NAME` shows the settings of a strategy.\n";
}

// With several, each has a heading as from `head`.
std::string files_of(const BuiltInScenario& scenario) {
  if (scenario.files.size() == 1) return std::string(scenario.files.front().text);
  std::vector<std::string> parts;
  for (const BuiltInFile& file : scenario.files) parts.push_back(fmt::format("==> {} <==\n{}", file.name, file.text));
  return fmt::to_string(fmt::join(parts, "\n"));
}

void write_scenario(const std::string& name, const fs::path& folder) {
  const auto scenario = std::ranges::find(built_in_scenarios(), canonical_name(name), &BuiltInScenario::name);
  if (scenario == built_in_scenarios().end())
    throw InputError("--output needs the name of a scenario; `stockbench list` shows them");
  for (const BuiltInFile& file : scenario->files) {
    std::error_code ignored;
    if (!fs::exists(folder / file.name, ignored)) continue;
    throw InputError("{} already exists, so nothing was written; choose another folder", (folder / file.name).string());
  }
  prepare_output_folder(folder);
  for (const BuiltInFile& file : scenario->files) {
    write_atomically(folder / file.name, file.text);
    spdlog::info("wrote {}", (folder / file.name).string());
  }
}

std::string about(const std::string& name) {
  std::vector<std::string> names = {"settings"};
  if (canonical_name(name) == names.front()) return about_settings();
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    if (names.emplace_back(scenario.name) == canonical_name(name)) return files_of(scenario);
  }
  for (const WorkloadRef& workload : named_workloads()) {
    if (names.emplace_back(workload->name()) == canonical_name(name)) return about_workload(*workload);
  }
  throw InputError("{}", unknown_name("strategy or scenario", name, names));
}

}  // namespace

ExitStatus list_command(const Options& options) {
  if (!options.output.empty()) {
    write_scenario(options.operands.empty() ? "" : options.operands.front(), options.output);
    return ExitStatus::ok;
  }
  print_result(options.operands.empty() ? everything() : about(options.operands.front()));
  return ExitStatus::ok;
}

}  // namespace stockbench
