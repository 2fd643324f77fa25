#include "session/plan.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "lua/lua_strategy.h"
#include "model/requests.h"

namespace stockbench {
namespace {

struct ChosenCase {
  Case entry;
  StrategyRef strategy;
};

template <class Action>
auto in_context(const std::string& context, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (context.empty()) throw;
    throw InputError("{}: {}", context, error.what());
  }
}

std::vector<StrategyRef> named_strategies(const std::vector<std::string>& names) {
  std::vector<StrategyRef> strategies;
  for (const std::string& name : names) {
    if (canonical_name(name) != "all") {
      strategies.push_back(find_strategy(name));
      continue;
    }
    std::ranges::copy_if(built_in_strategies(), std::back_inserter(strategies),
                         [](const StrategyRef& strategy) { return !strategy->needs_service; });
  }
  return strategies;
}

std::vector<ChosenCase> choose_cases(const Scenario& scenario, std::vector<std::string> names) {
  if (names.empty() && scenario.cases.empty()) names = {scenario.service ? "http" : "all"};
  const std::vector<StrategyRef> wanted = named_strategies(names);
  std::vector<ChosenCase> chosen;
  std::set<std::string> case_names;
  for (Case entry : scenario.cases) {
    StrategyRef strategy = in_context(entry.origin, [&] { return find_strategy(entry.strategy, scenario.folder); });
    if (entry.name.empty()) entry.name = strategy->name;
    if (!case_names.insert(entry.name).second) {
      throw InputError("{}: two cases are called '{}'; give each its own name", entry.origin, one_line(entry.name));
    }
    const auto match = std::ranges::find(wanted, strategy->name, &StrategyInfo::name);
    if (names.empty() || match != wanted.end()) chosen.push_back({entry, names.empty() ? strategy : *match});
  }
  for (const StrategyRef& strategy : wanted) {
    const auto same =
        std::ranges::find(chosen, strategy->name, [](const ChosenCase& one) { return one.strategy->name; });
    if (same == chosen.end()) {
      chosen.push_back({{strategy->name, strategy->name}, strategy});
    } else if (same->strategy != strategy) {
      throw InputError("two scripts are called {}; results go by file name, so rename one", strategy->name);
    }
  }
  return chosen;
}

// A count of requests and a duration are two answers to one question, so the upper layer's replaces both.
void overlay(Sweeps& lower, const Sweeps& upper) {
  if (upper.contains("requests")) lower.erase("duration");
  if (upper.contains("duration") && upper.at("duration") != std::vector<double>{0}) lower.erase("requests");
  for (const auto& [name, values] : upper) lower[name] = values;
}

[[noreturn]] void too_many_runs() {
  throw InputError("the cases, sweeps and repeats make more than {} runs, which is the limit", with_commas(kMaxRuns));
}

std::vector<Values> combinations(const Sweeps& sweeps, const SettingUse& use) {
  std::vector<Values> all = {{}};
  for (const Setting& setting : settings_table()) {
    if (!sweeps.contains(setting.name) || !use.includes(setting)) continue;
    const std::vector<double>& values = sweeps.at(setting.name);
    if (all.size() * values.size() > kMaxRuns) too_many_runs();
    std::vector<Values> longer;
    for (Values& partial : all) {
      for (auto value = values.begin(); value != values.end(); ++value) {
        partial[setting.name] = *value;
        if (std::find(values.begin(), value, *value) == value) longer.push_back(partial);
      }
    }
    all = std::move(longer);
  }
  return all;
}

void add_cells(const Scenario& scenario, const ChosenCase& chosen, const Sweeps& flags, Plan& plan) {
  const Case& entry = chosen.entry;
  const StrategyRef& strategy = chosen.strategy;
  if (strategy->needs_service && !scenario.service) {
    throw InputError("the {} strategy needs a scenario with a [service] table; see docs/service.md", strategy->name);
  }
  for (const auto& own : entry.settings) {
    if (strategy->settings.includes(setting_named(own.first))) continue;
    plan.warnings.push_back(
        fmt::format("{}: {} has no effect: {} does not use it", entry.origin, own.first, strategy->name));
  }
  Sweeps sweeps = scenario.settings;
  overlay(sweeps, entry.settings);
  overlay(sweeps, flags);
  std::vector<Limit> limits = entry.limits;
  std::ranges::copy_if(scenario.limits, std::back_inserter(limits), [&](const Limit& limit) {
    return std::ranges::count(chosen.entry.limits, limit.column, &Limit::column) == 0;
  });
  for (const Values& values : combinations(sweeps, strategy->settings)) {
    Cell cell{scenario.name, entry.name,   strategy, resolve(values, strategy->settings),
              values,        entry.expect, limits,   scenario.service};
    check_combination(cell.settings, values);
    if (strategy->check) in_context(strategy->name, [&] { strategy->check(cell.settings); });
    plan.cells.push_back(std::move(cell));
    if (std::ssize(plan.cells) * plan.repeat > kMaxRuns) too_many_runs();
  }
}

}  // namespace

StrategyRef find_strategy(const std::string& name, const fs::path& folder) {
  return lowered(name).ends_with(".lua") ? load_lua_strategy(folder / name) : built_in_strategy(name);
}

Plan make_plan(const Scenario& scenario, const std::vector<std::string>& strategies, const Sweeps& flags,
               std::optional<int64_t> repeat) {
  Plan plan;
  plan.warnings = scenario.warnings;
  plan.repeat = repeat.value_or(scenario.repeat.value_or(1));
  for (const ChosenCase& chosen : choose_cases(scenario, strategies)) add_cells(scenario, chosen, flags, plan);
  for (const auto& flag : flags) {
    if (std::ranges::none_of(plan.cells, [&](const Cell& cell) { return cell.given.contains(flag.first); })) {
      plan.warnings.push_back(fmt::format("--{} has no effect: none of these strategies uses it", flag.first));
    }
  }
  const auto limit_is_idle = [](const Cell& cell) {
    const Settings& settings = cell.settings;
    return settings.per_user > 0 &&
           (settings.users == 0 || settings.users * settings.per_user >= Requests(settings).count());
  };
  if (std::ranges::any_of(plan.cells, limit_is_idle)) {
    plan.warnings.emplace_back("per-user is not put to the test: no user asks for more than it allows; lower --users");
  }
  return plan;
}

}  // namespace stockbench
