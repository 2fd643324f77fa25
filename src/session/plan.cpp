#include "session/plan.h"

#include <algorithm>

#include "base/errors.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "model/requests.h"
#include "session/catalog.h"
#include "session/rate_trials.h"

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

constexpr std::string_view kRequestsAreUnused = "requests has no effect with rate=auto: each rate runs for a time";

// A fixed count would arrive at once at a high rate, and then every higher rate would look the same.
bool drop_requests_for_auto_rate(Sweeps& sweeps, const SettingUse& use) {
  Values rate;
  if (sweeps.contains(SettingId::rate)) rate[SettingId::rate] = sweeps.at(SettingId::rate).front();
  return has_auto_rate(rate, use) && sweeps.erase(SettingId::requests) > 0;
}

void add_cells(const Scenario& scenario, const ChosenCase& chosen, const Sweeps& flags,
               const std::optional<BaseChoice>& base, Plan& plan) {
  const Case& entry = chosen.entry;
  const WorkloadRef& workload = chosen.workload;
  Sweeps sweeps = chosen.settings;
  overlay(sweeps, flags);
  std::vector<Limit> limits = entry.limits;
  std::ranges::copy_if(scenario.limits, std::back_inserter(limits), [&](const Limit& limit) {
    return !std::ranges::contains(chosen.entry.limits, limit.column, &Limit::column);
  });
  if (drop_requests_for_auto_rate(sweeps, workload->settings()) &&
      !std::ranges::contains(plan.warnings, kRequestsAreUnused))
    plan.warnings.emplace_back(kRequestsAreUnused);
  const WorkloadRef base_workload =
      base ? in_context("--against", [&] { return base->workload_for(chosen); }) : nullptr;
  for (const Values& values : combinations(sweeps, workload->settings())) {
    Cell& cell = plan.cells.emplace_back(make_cell(scenario, entry, workload, values));
    cell.limits = column_limits(limits);
    if (cell.searches_capacity()) {
      if (base) throw InputError("--against needs the same load on both sides, so give rate a number and not auto");
      if (sweeps.contains(SettingId::rate) && sweeps.at(SettingId::rate).size() > 1)
        throw InputError("rate cannot list auto with other values: auto chooses the rates itself");
    }
    if (base) {
      plan.base_cells.push_back(in_context("--against", [&] {
        return make_cell(scenario, entry, base_workload ? base_workload : workload,
                         values_for_base(cell, base_workload.get(), sweeps));
      }));
      const bool is_other_strategy =
          base_workload != workload && std::ranges::contains(strategy_workloads(), base_workload);
      if (is_other_strategy) plan.base_cells.back().expect.clear();
    }
    if (std::ssize(plan.cells) * plan.repeat > kMaxRuns) too_many_runs();
  }
}

}  // namespace

std::vector<Cell> Plan::cells_of_both_sides() const {
  std::vector<Cell> all = cells;
  all.append_range(base_cells);
  return all;
}

Cell make_cell(const Scenario& scenario, const Case& entry, const WorkloadRef& workload, const Values& values) {
  const SettingUse& use = workload->settings();
  Cell cell{.scenario = scenario.name,
            .name = entry.name,
            .workload = workload,
            .settings = resolve(values, use),
            .given = values,
            .expect = entry.expect,
            .description = scenario.description};
  if (!cell.searches_capacity()) {
    cell.check();
    return cell;
  }
  check_capacity_search(cell.settings);
  // About as low as a search will go.
  constexpr double kLowRate = 10;
  const Cell at_low_rate = cell.with(at_rate(values, use, kLowRate));
  at_low_rate.check();
  cell.settings = at_low_rate.settings;
  return cell;
}

Plan make_plan(const Scenario& scenario, const CaseFlags& case_flags, std::optional<int64_t> repeat,
               const std::optional<BaseChoice>& base) {
  const Sweeps& flags = case_flags.settings;
  Plan plan;
  plan.warnings = scenario.warnings;
  plan.repeat = base ? 1 : repeat.value_or(scenario.repeat.value_or(1));
  for (const ChosenCase& chosen : choose_cases(scenario, case_flags, plan.warnings))
    add_cells(scenario, chosen, flags, base, plan);
  const std::vector<Cell> all_cells = plan.cells_of_both_sides();
  for (const auto& flag : flags) {
    if (std::ranges::none_of(all_cells, [&](const Cell& cell) { return cell.given.contains(flag.first); })) {
      const Workload& first = *all_cells.front().workload;
      const bool is_only_one =
          std::ranges::all_of(all_cells, [&](const Cell& cell) { return cell.workload->name() == first.name(); });
      plan.warnings.push_back(
          fmt::format("--{} has no effect: {}", setting_of(flag.first).name(),
                      is_only_one ? why_no_effect(first, flag.first) : "none of these strategies uses it"));
    }
  }
  if (flags.contains(SettingId::max_pause)) {
    plan.warnings.emplace_back(
        "--max-pause is for explore; the search of a run pauses a buyer for no longer than stall");
  }
  const auto limit_is_idle = [](const Cell& cell) {
    const Settings& settings = cell.settings;
    return settings.per_user > 0 && !cell.searches_capacity() &&
           (settings.users == 0 || settings.users * settings.per_user >= Requests(settings).count());
  };
  if (std::ranges::any_of(plan.cells, limit_is_idle)) {
    plan.warnings.emplace_back("per-user is not tested: no user asks for more than it allows; lower --users");
  }
  return plan;
}

}  // namespace stockbench
