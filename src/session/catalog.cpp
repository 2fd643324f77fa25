#include "session/catalog.h"

#include <algorithm>

#include "base/errors.h"
#include "base/suggestion.h"
#include "workloads/script/script_workload.h"
#include "workloads/service/service_workload.h"
#include "workloads/stock/stock_workload.h"

namespace stockbench {
namespace {

constexpr size_t kMaxScenarioBytes = 1 << 20;

WorkloadRef named(std::string_view name) {
  const auto found = std::ranges::find(named_workloads(), name, &Workload::name);
  return found == named_workloads().end() ? nullptr : *found;
}

[[noreturn]] void refuse_unknown(const std::string& name) {
  for (const StrategyInfo& strategy : built_in_strategies()) {
    if (!std::ranges::contains(strategy.known_as, canonical_name(name))) continue;
    throw InputError("unknown strategy '{}'; did you mean '{}'?", one_line(name), strategy.name);
  }
  if (name.find_first_of("./") != std::string::npos) {
    throw InputError("'{}' is not a strategy; your own SQL goes in a Lua script, whose name ends in .lua",
                     shortened(one_line(name), 60));
  }
  std::vector<std::string> names;
  for (const WorkloadRef& workload : named_workloads()) names.push_back(workload->name());
  throw InputError("{}", unknown_name("strategy", name, names));
}

}  // namespace

const std::vector<WorkloadRef>& strategy_workloads() {
  static const std::vector<WorkloadRef> kWorkloads = [] {
    std::vector<WorkloadRef> workloads;
    for (const StrategyInfo& strategy : built_in_strategies()) workloads.push_back(make_stock_workload(strategy));
    return workloads;
  }();
  return kWorkloads;
}

const std::vector<WorkloadRef>& named_workloads() {
  static const std::vector<WorkloadRef> kWorkloads = [] {
    std::vector<WorkloadRef> workloads = strategy_workloads();
    workloads.push_back(describe_service_workload());
    std::ranges::sort(workloads, {}, &Workload::name);
    return workloads;
  }();
  return kWorkloads;
}

std::string default_workload_name(const Scenario& scenario) {
  return std::string(scenario.service ? kServiceWorkloadName : "all");
}

WorkloadName WorkloadName::of(const std::string& typed, const InputFile& mentioned_in) {
  if (lowered(typed).ends_with(".lua"))
    return {one_line(fs::path(typed).filename().string()), mentioned_in.beside(typed)};
  if (!named(canonical_name(typed))) refuse_unknown(typed);
  return {canonical_name(typed)};
}

WorkloadRef WorkloadName::load(const UserInputs& inputs, const std::optional<Service>& service) const {
  if (script) return load_script_workload(*script, inputs);
  return service && name == kServiceWorkloadName ? make_service_workload(*service, inputs) : named(name);
}

WorkloadTraits traits_of_workload(std::string_view name) {
  const WorkloadRef workload = named(name);
  return workload ? workload->info().traits : WorkloadTraits{.settings = script_settings()};
}

const std::vector<BuiltInScenario>& built_in_scenarios() {
  static const std::string kDefault = default_scenario_toml();
  static const std::vector<BuiltInScenario> kScenarios = [] {
    std::map<std::string, std::vector<BuiltInFile>> by_name = {{"default", {{"default.toml", kDefault}}}};
    for (const BuiltInFile& file : scenario_files()) {
      std::vector<BuiltInFile>& files = by_name[fs::path(file.name).stem()];
      files.insert(file.name.ends_with(".toml") ? files.begin() : files.end(), file);
    }
    std::vector<BuiltInScenario> scenarios;
    for (const auto& [name, files] : by_name) scenarios.push_back({name, files});
    return scenarios;
  }();
  return kScenarios;
}

Scenario load_scenario(const std::string& name_or_file) {
  std::vector<std::string> names;
  for (const BuiltInScenario& built_in : built_in_scenarios()) {
    names.push_back(built_in.name);
    const BuiltInFile& toml = built_in.files.front();
    if (built_in.name == canonical_name(name_or_file)) return parse_scenario(toml.text, {toml.name, true});
  }
  std::error_code ignored;
  if (name_or_file.find_first_of("/.") == std::string::npos && !fs::exists(name_or_file, ignored)) {
    if (fs::exists(name_or_file + ".toml", ignored))
      throw InputError("unknown scenario '{0}'; did you mean '{0}.toml'?", name_or_file);
    throw InputError("{}", unknown_name("scenario", name_or_file, names));
  }
  const std::string toml = read_file(name_or_file, kMaxScenarioBytes);
  if (trimmed(toml).empty()) throw InputError("{} is empty", name_or_file);
  return parse_scenario(toml, {name_or_file});
}

}  // namespace stockbench
