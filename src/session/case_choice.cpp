#include "session/case_choice.h"

#include <algorithm>

#include "session/catalog.h"

namespace stockbench {
namespace {

struct NamedCase {
  Case entry;
  WorkloadName workload;
};

bool is_missing(const InputFile& file) {
  std::error_code ignored;
  return !fs::exists(file.path, ignored);
}

// Results go by a workload's name, so two different scripts cannot have the same one.
std::vector<WorkloadName> workloads_named(const std::vector<std::string>& typed) {
  std::vector<WorkloadName> names;
  const auto add = [&](const WorkloadName& name) {
    const auto first = std::ranges::find(names, name.name, &WorkloadName::name);
    if (first == names.end()) {
      names.push_back(name);
    } else if (name.script &&
               fs::weakly_canonical(name.script->path) != fs::weakly_canonical(first->script.value().path)) {
      throw InputError("two scripts are called {}; results go by file name, so rename one", name.name);
    }
  };
  for (const std::string& word : typed) {
    if (canonical_name(word) != "all") {
      add(WorkloadName::of(word));
      continue;
    }
    for (const WorkloadRef& workload : strategy_workloads()) add({workload->name()});
  }
  return names;
}

std::vector<NamedCase> name_cases(const Scenario& scenario, std::vector<std::string> typed) {
  if (typed.empty() && scenario.cases.empty()) typed = {default_workload_name(scenario)};
  const std::vector<WorkloadName> wanted = workloads_named(typed);
  std::vector<NamedCase> cases;
  std::set<std::string> case_names;
  std::set<std::string> with_a_case;
  for (Case entry : scenario.cases) {
    const WorkloadName own = in_context(entry.origin, [&] { return WorkloadName::of(entry.strategy, scenario.file); });
    if (entry.name.empty()) entry.name = own.name;
    if (!case_names.insert(entry.name).second) {
      throw InputError("{}: two cases are called '{}'; give each its own name", entry.origin, one_line(entry.name));
    }
    const auto match = std::ranges::find(wanted, own.name, &WorkloadName::name);
    if (!typed.empty() && match == wanted.end()) continue;
    // A flag can give another file for the case's script, or only its name.
    const bool is_only_name =
        !typed.empty() && match->script && !match->script->path.has_parent_path() && is_missing(*match->script);
    cases.push_back({entry, typed.empty() || is_only_name ? own : *match});
    with_a_case.insert(own.name);
  }
  for (const WorkloadName& workload : wanted) {
    if (!with_a_case.contains(workload.name)) cases.push_back({{workload.name, workload.name}, workload});
  }
  return cases;
}

void warn_of_unused_inputs(const std::vector<NamedCase>& cases, const UserInputs& for_all,
                           std::vector<std::string>& warnings) {
  const auto warn = [&](const UserInputs& inputs, const std::string& origin, const std::string& workloads) {
    if (inputs.names().empty()) return;
    warnings.push_back(fmt::format("{}only a script or a service uses {}, and not {}", origin,
                                   fmt::join(inputs.names(), " and "), workloads));
  };
  std::set<std::string> others;
  for (const auto& [entry, workload] : cases) {
    if (workload.script || workload.name == kServiceWorkloadName) continue;
    others.insert(workload.name);
    warn(entry.inputs, entry.origin + ": ", workload.name);
  }
  if (!others.empty()) warn(for_all, "", shortened(fmt::to_string(fmt::join(others, ", ")), 60));
}

}  // namespace

std::string why_no_effect(const Workload& workload, SettingId id) {
  if (workload.name() != kServiceWorkloadName) return workload.name() + " does not use it";
  return id == SettingId::instances ? "for a service, give one URL for each instance" : "a service does not use it";
}

std::vector<ChosenCase> choose_cases(const Scenario& scenario, const CaseFlags& flags,
                                     std::vector<std::string>& warnings) {
  const std::vector<NamedCase> cases = name_cases(scenario, flags.strategies);
  const UserInputs of_flags{.params = flags.params};
  UserInputs for_all = scenario.inputs;
  for_all.overlay(of_flags);
  warn_of_unused_inputs(cases, for_all, warnings);

  std::vector<ChosenCase> chosen;
  for (const NamedCase& named : cases) {
    const Case& entry = named.entry;
    UserInputs inputs = scenario.inputs;
    inputs.overlay(entry.inputs);
    inputs.overlay(of_flags);
    std::optional<Service> service = scenario.service;
    if (service && !entry.urls.empty()) service->urls = entry.urls;
    const WorkloadRef workload = in_context(entry.origin, [&] { return named.workload.load(inputs, service); });
    for (const auto& own : entry.settings) {
      if (workload->settings().includes(own.first)) continue;
      warnings.push_back(fmt::format("{}: {} has no effect: {}", entry.origin, setting_of(own.first).name(),
                                     why_no_effect(*workload, own.first)));
    }
    chosen.push_back({entry, workload, scenario.settings, inputs, service});
    overlay(chosen.back().settings, entry.settings);
  }
  return chosen;
}

void overlay(Sweeps& lower, const Sweeps& upper) {
  if (upper.contains(SettingId::requests)) lower.erase(SettingId::duration);
  if (upper.contains(SettingId::duration) && upper.at(SettingId::duration) != std::vector<double>{0})
    lower.erase(SettingId::requests);
  // A ramp leads to a rate, and means nothing without it.
  if (upper.contains(SettingId::rate) && upper.at(SettingId::rate) == std::vector<double>{0})
    lower.erase(SettingId::ramp);
  for (const auto& [name, values] : upper) lower[name] = values;
}

void too_many_runs() {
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

}  // namespace stockbench
