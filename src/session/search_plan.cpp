#include "session/search_plan.h"

#include <algorithm>
#include <cmath>

namespace stockbench {
namespace {

// Whether a search cannot take this value.
bool is_for_load(SettingId id, double value) {
  const bool counts_requests = id == SettingId::requests || id == SettingId::users;
  return setting_of(id).traits.only_for_load || (id == SettingId::threads && value > kMostBuyers) ||
         (counts_requests && value > kMostRacingRequests);
}

// With fewer buyers there are no more instances than buyers, and a pool that the load's buyers can empty stays so.
void scale_down_instances(const Workload& workload, const Settings& load, const Values& of_flags, Values& given) {
  using enum SettingId;
  const double buyers = given.contains(threads) ? given.at(threads) : 2;
  if (!of_flags.contains(instances) && static_cast<double>(load.instances) > buyers) given[instances] = buyers;
  const bool can_starve = workload.needs(load).connections_per_buyer > 1 && load.threads_of(0) >= load.pool;
  if (!can_starve || of_flags.contains(pool)) return;
  given[pool] = std::min(static_cast<double>(load.pool),
                         std::ceil(buyers / std::min(static_cast<double>(load.instances), buyers)));
}

// Null if the workload refuses its cases, as when user_data has too few rows for them.
std::shared_ptr<const SearchPlan> plan_if_possible(const std::function<SearchPlan()>& make_plan) {
  try {
    return std::make_shared<SearchPlan>(make_plan());
  } catch (const InputError&) {
    return nullptr;
  }
}

// A script's defaults count as given, apart from those that describe a load. Returns a sentence on each of those.
std::vector<std::string> add_own_defaults(const Workload& workload, Values& given) {
  std::vector<std::string> left_out;
  for (const auto& [id, text] : workload.settings().defaults) {
    if (given.contains(id)) continue;
    const Setting& setting = setting_of(id);
    const double value = setting.parse(text);
    if (!is_for_load(id, value)) {
      given[id] = value;
      continue;
    }
    left_out.push_back(fmt::format("The script's default {} = {} is for run, and was not used.", setting.key, text));
  }
  return left_out;
}

}  // namespace

SearchPlan plan_search(const Workload& workload, Values given) {
  const std::vector<std::string> unused = add_own_defaults(workload, given);
  SearchPlan plan = plan_cases(workload, given);
  plan.left_out.insert(plan.left_out.end(), unused.begin(), unused.end());
  return plan;
}

SearchPlan plan_search_of_case(const Workload& workload, Values of_scenario, const Values& of_flags) {
  using enum SettingId;
  const Settings load = resolve(of_scenario, workload.settings());
  const bool describes_load =
      std::ranges::any_of(of_scenario, [](const auto& entry) { return is_for_load(entry.first, entry.second); });
  const bool has_own_stock = of_scenario.contains(stock) && !of_flags.contains(stock);
  std::vector<std::string> unused;
  for (const Setting& setting : settings_table()) {
    const bool sizes_load = setting.id == threads || setting.id == requests || setting.id == users ||
                            setting.id == stock || setting.id == seed;
    const bool is_left_out = describes_load && (sizes_load || setting.traits.only_for_load);
    if (is_left_out && of_scenario.erase(setting.id) > 0 && !of_flags.contains(setting.id))
      unused.push_back(setting.name());
  }
  Values given = of_flags;
  given.merge(of_scenario);
  if (describes_load) scale_down_instances(workload, load, of_flags, given);

  SearchPlan plan = plan_search(workload, given);
  if (unused.empty()) return plan;
  plan.left_out.push_back(
      fmt::format("These settings of the scenario are for run, and were not used: {}.", fmt::join(unused, ", ")));
  given[stock] = static_cast<double>(load.stock);
  if (has_own_stock) plan.with_stock_of_load = plan_if_possible([&] { return plan_search(workload, given); });
  return plan;
}

SearchPlan plan_search_of_cell(const Workload& workload, const Settings& settings) {
  using enum SettingId;
  Values given;
  for (const Setting& setting : settings_table()) {
    if (!setting.traits.only_for_load) given[setting.id] = setting.get(settings);
  }
  for (const SettingId chosen :
       {requests, stock, users, seed, rtt, redis_rtt, commit_delay, stall, stall_share, timeout})
    given.erase(chosen);
  given[threads] = has_rival_buyers(settings) ? 2 : 1;
  given[instances] = std::min(given.at(instances), given.at(threads));
  given[max_pause] = settings.stall_share > 0 ? setting_of(stall).get(settings) : 0;

  const bool users_ask_again = settings.users > 0 && (settings.users < settings.requests || settings.duration > 0s);
  const auto make_plan = [&] {
    SearchPlan plan = plan_cases(workload, given);
    if (!users_ask_again)
      std::erase_if(plan.cases, [](const SearchCase& one) { return one.settings.users < one.settings.requests; });
    return plan;
  };
  SearchPlan plan = make_plan();
  given[stock] = static_cast<double>(settings.stock);
  if (workload.needs(settings).runs_user_code()) plan.with_stock_of_load = plan_if_possible(make_plan);
  return plan;
}

}  // namespace stockbench
