#include "session/explore_plan.h"

#include <algorithm>

namespace stockbench {
namespace {

bool have_same_cases(const SearchPlan& plan, const SearchPlan& other) {
  return std::ranges::equal(plan.cases, other.cases, {}, &SearchCase::settings, &SearchCase::settings);
}

// It names the swept settings that the search keeps.
std::string label_of(const ChosenCase& chosen, const Values& values, const SearchPlan& plan) {
  std::string label = chosen.entry.name;
  const Settings& searched = plan.cases.front().settings;
  for (const auto& [id, value] : values) {
    const bool is_kept = chosen.settings.at(id).size() > 1 && setting_of(id).get(searched) == value;
    if (is_kept) label += fmt::format(" {}={}", setting_of(id).name(), typed_value(searched, id));
  }
  return label;
}

}  // namespace

std::vector<PlannedSearch> plan_searches(const Scenario& scenario, const CaseFlags& flags,
                                         std::vector<std::string>& warnings) {
  Values of_flags;
  for (const auto& [id, values] : flags.settings) of_flags[id] = values.front();
  std::vector<PlannedSearch> searches;
  for (const ChosenCase& chosen : choose_cases(scenario, flags, warnings)) {
    const Workload& workload = *chosen.workload;
    for (const auto& [id, value] : of_flags) {
      if (workload.settings().includes(id)) continue;
      warnings.push_back(fmt::format("--{} has no effect: {}", setting_of(id).name(), why_no_effect(workload, id)));
    }
    const auto first_of_case = std::ssize(searches);
    for (const Values& values : combinations(chosen.settings, workload.settings())) {
      SearchPlan plan =
          in_context(chosen.entry.origin, [&] { return plan_search_of_case(workload, values, of_flags); });
      const auto is_same = [&](const PlannedSearch& search) { return have_same_cases(search.plan, plan); };
      if (std::any_of(searches.begin() + first_of_case, searches.end(), is_same)) continue;
      searches.push_back({label_of(chosen, values, plan), chosen.workload, std::move(plan), chosen.entry.expect});
    }
  }
  return searches;
}

}  // namespace stockbench
