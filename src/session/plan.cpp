#include "session/plan.h"

#include <algorithm>

#include "base/errors.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "model/requests.h"
#include "session/catalog.h"

namespace stockbench {
namespace {

// Throws InputError if a limit names no measured column.
std::vector<ColumnLimit> column_limits(const std::vector<Limit>& limits) {
  std::vector<ColumnLimit> resolved;
  for (const Limit& limit : limits) {
    const std::optional<Column> column = column_named(limit.column);
    if (!column) {
      std::vector<std::string> names;
      for (const ColumnInfo& known : kColumns) names.emplace_back(known.name);
      throw InputError("{}: {}", limit.origin, unknown_name("column", limit.column, names));
    }
    resolved.push_back({*column, limit.least, limit.most});
  }
  return resolved;
}

struct ChosenCase {
  Case entry;
  WorkloadRef workload;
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

std::vector<WorkloadRef> workloads_named(const std::vector<std::string>& names, const Scenario& scenario) {
  std::vector<WorkloadRef> workloads;
  std::set<std::string> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) continue;
    if (canonical_name(name) == "all") {
      std::ranges::copy(strategy_workloads(), std::back_inserter(workloads));
    } else {
      workloads.push_back(find_workload(name, {}, scenario.service));
    }
  }
  return workloads;
}

// Results go by a workload's name, so two different scripts cannot have the same one.
void refuse_namesakes(const std::vector<WorkloadRef>& workloads) {
  for (const WorkloadRef& workload : workloads) {
    const WorkloadRef& first = *std::ranges::find(workloads, workload->name(), &Workload::name);
    if (first != workload) {
      throw InputError("two scripts are called {}; results go by file name, so rename one", workload->name());
    }
  }
}

// With names, the scenario's cases of those workloads, and then a plain case for each workload that has none.
std::vector<ChosenCase> choose_cases(const Scenario& scenario, std::vector<std::string> names) {
  if (names.empty() && scenario.cases.empty()) names = {default_workload_name(scenario)};
  const std::vector<WorkloadRef> wanted = workloads_named(names, scenario);
  refuse_namesakes(wanted);
  std::vector<ChosenCase> chosen;
  std::set<std::string> case_names;
  std::set<std::string> with_a_case;
  for (Case entry : scenario.cases) {
    const WorkloadRef own =
        in_context(entry.origin, [&] { return find_workload(entry.strategy, scenario.folder, scenario.service); });
    if (entry.name.empty()) entry.name = own->name();
    if (!case_names.insert(entry.name).second) {
      throw InputError("{}: two cases are called '{}'; give each its own name", entry.origin, one_line(entry.name));
    }
    const auto match = std::ranges::find(wanted, own->name(), &Workload::name);
    if (!names.empty() && match == wanted.end()) continue;
    chosen.push_back({entry, names.empty() ? own : *match});
    with_a_case.insert(own->name());
  }
  for (const WorkloadRef& workload : wanted) {
    const bool is_first_mention = with_a_case.insert(workload->name()).second;
    if (is_first_mention) chosen.push_back({{workload->name(), workload->name()}, workload});
  }
  return chosen;
}

// A count of requests and a duration are two answers to one question, so the upper layer's replaces both.
void overlay(Sweeps& lower, const Sweeps& upper) {
  if (upper.contains(SettingId::requests)) lower.erase(SettingId::duration);
  if (upper.contains(SettingId::duration) && upper.at(SettingId::duration) != std::vector<double>{0})
    lower.erase(SettingId::requests);
  for (const auto& [name, values] : upper) lower[name] = values;
}

[[noreturn]] void too_many_runs() {
  throw InputError("the cases, sweeps and repeats make more than {} runs, which is the limit", with_commas(kMaxRuns));
}

std::vector<Values> combinations(const Sweeps& sweeps, const SettingUse& use) {
  std::vector<Values> all = {{}};
  for (const Setting& setting : settings_table()) {
    if (!sweeps.contains(setting.id) || !use.includes(setting.id)) continue;
    const std::vector<double>& values = sweeps.at(setting.id);
    if (all.size() * values.size() > kMaxRuns) too_many_runs();
    std::vector<Values> longer;
    for (Values& partial : all) {
      for (auto value = values.begin(); value != values.end(); ++value) {
        partial[setting.id] = *value;
        if (std::find(values.begin(), value, *value) == value) longer.push_back(partial);
      }
    }
    all = std::move(longer);
  }
  return all;
}

void add_cells(const Scenario& scenario, const ChosenCase& chosen, const Sweeps& flags, Plan& plan) {
  const Case& entry = chosen.entry;
  const WorkloadRef& workload = chosen.workload;
  for (const auto& own : entry.settings) {
    if (workload->settings().includes(own.first)) continue;
    plan.warnings.push_back(fmt::format("{}: {} has no effect: {} does not use it", entry.origin,
                                        setting_of(own.first).name(), workload->name()));
  }
  Sweeps sweeps = scenario.settings;
  overlay(sweeps, entry.settings);
  overlay(sweeps, flags);
  std::vector<Limit> limits = entry.limits;
  std::ranges::copy_if(scenario.limits, std::back_inserter(limits), [&](const Limit& limit) {
    return std::ranges::count(chosen.entry.limits, limit.column, &Limit::column) == 0;
  });
  for (const Values& values : combinations(sweeps, workload->settings())) {
    Cell cell{scenario.name, entry.name,           workload, resolve(values, workload->settings()), values,
              entry.expect,  column_limits(limits)};
    check_combination(cell.settings, values);
    in_context(workload->name(), [&] { workload->check(cell.settings); });
    plan.cells.push_back(std::move(cell));
    if (std::ssize(plan.cells) * plan.repeat > kMaxRuns) too_many_runs();
  }
}

}  // namespace

Plan make_plan(const Scenario& scenario, const std::vector<std::string>& strategies, const Sweeps& flags,
               std::optional<int64_t> repeat) {
  Plan plan;
  plan.warnings = scenario.warnings;
  plan.repeat = repeat.value_or(scenario.repeat.value_or(1));
  for (const ChosenCase& chosen : choose_cases(scenario, strategies)) add_cells(scenario, chosen, flags, plan);
  for (const auto& flag : flags) {
    if (std::ranges::none_of(plan.cells, [&](const Cell& cell) { return cell.given.contains(flag.first); })) {
      plan.warnings.push_back(
          fmt::format("--{} has no effect: none of these strategies uses it", setting_of(flag.first).name()));
    }
  }
  if (flags.contains(SettingId::max_pause)) {
    plan.warnings.emplace_back(
        "--max-pause is for explore; the search of a run pauses a buyer for no longer than stall");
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
