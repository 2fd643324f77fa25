#include "base/suggestion.h"
#include "cli/options.h"
#include "session/plan.h"

namespace stockbench {
namespace {

std::string paragraph(const std::string& text) { return wrapped(one_line(text), kTerminalWidth) + "\n"; }

std::string everything() {
  const auto line = [](std::string_view name, const std::string& about) {
    return shortened(fmt::format("  {:<28} {}", name, about), kTerminalWidth) + "\n";
  };
  std::string text = "Strategies:\n";
  for (const StrategyRef& strategy : built_in_strategies()) text += line(strategy->name, strategy->summary);
  text += "\nScenarios:\n";
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    const std::string description = load_scenario(std::string(scenario.name)).description;
    text += line(scenario.name, description.substr(0, description.find('\n')));
  }
  return text + "\n`stockbench list NAME` describes one, and `stockbench list settings` the settings.\n";
}

std::string about_strategy(const StrategyInfo& strategy) {
  std::string text =
      paragraph(strategy.name + ": " + strategy.summary) + "\n" + paragraph("Guarantee: " + strategy.guarantee);
  if (!strategy.protocol.empty()) text += fmt::format("\nOne sale:\n  {}\n", fmt::join(strategy.protocol, "\n  "));
  std::vector<std::string> defaults;
  for (const auto& [name, value] : strategy.settings.defaults) defaults.push_back(fmt::format("{}={}", name, value));
  const auto listed = [](const char* title, const std::vector<std::string>& items) {
    return items.empty() ? "" : paragraph(fmt::format("{}: {}", title, fmt::join(items, ", ")));
  };
  const std::string settings = listed("Its own settings", strategy.settings.uses) +
                               listed("Its own defaults", defaults) + listed("It ignores", strategy.settings.ignores);
  return text + (settings.empty() ? "" : "\n") + settings;
}

// Markdown, since docs/settings.md is this table.
std::string about_settings() {
  std::string text = "| Setting | Meaning | Values | Default |\n|---|---|---|---|\n";
  for (const Setting& setting : settings_table()) {
    std::string defaults = setting.default_text;
    for (const StrategyRef& strategy : built_in_strategies()) {
      if (strategy->settings.defaults.contains(setting.name)) {
        defaults += fmt::format("; {} for {}", strategy->settings.defaults.at(setting.name), strategy->name);
      }
    }
    text += fmt::format("| `{}`{} | {} | {} | {} |\n", setting.name, setting.opt_in ? " †" : "", setting.help,
                        setting.range(), defaults);
  }
  return text + "\n† Only for the strategies that `stockbench list NAME` shows it under.\n";
}

std::string about(const std::string& name) {
  std::vector<std::string> names = {"settings"};
  if (canonical_name(name) == names.front()) return about_settings();
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    if (names.emplace_back(scenario.name) == canonical_name(name)) return std::string(scenario.toml);
  }
  for (const StrategyRef& strategy : built_in_strategies()) {
    if (names.emplace_back(strategy->name) == canonical_name(name)) return about_strategy(*strategy);
  }
  throw InputError("{}", unknown_name("strategy or scenario", name, names));
}

}  // namespace

ExitStatus list_command(const Options& options) {
  print_result(options.operands.empty() ? everything() : about(options.operands.front()));
  return ExitStatus::ok;
}

}  // namespace stockbench
