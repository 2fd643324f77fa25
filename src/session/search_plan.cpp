#include "session/search_plan.h"

#include <algorithm>

namespace stockbench {
namespace {

constexpr int64_t kMostBuyers = 4;
constexpr int64_t kMostRequests = 8;
constexpr int64_t kSeedsTried = 10'000;

// How well a seed's requests test a guard. The members are in the order of their importance.
struct Collision {
  bool share_a_product = false;      // the first two requests
  bool in_different_orders = false;  // they lock the shared products
  bool last_one_has_a_parent = false;

  bool is_better_than(const Collision& other) const {
    return std::tie(share_a_product, in_different_orders, last_one_has_a_parent) >
           std::tie(other.share_a_product, other.in_different_orders, other.last_one_has_a_parent);
  }
};

// In the order of `request`.
std::vector<ProductId> products_shared(const Request& request, const Request& other) {
  std::vector<ProductId> shared;
  for (const ProductId product : request.products()) {
    if (std::ranges::count(other.products(), product) > 0) shared.push_back(product);
  }
  return shared;
}

Collision collision_of(const Settings& settings) {
  const Requests requests(settings);
  const Request first = requests.make_purchase(1);
  const Request second = requests.make_purchase(2);
  const std::vector<ProductId> shared = products_shared(first, second);
  if (shared.empty()) return {};
  const RequestKind last = requests.planned_kind(static_cast<RequestId>(settings.requests));
  return {true, shared != products_shared(second, first), traits_of(last).has_parent};
}

int64_t most_colliding_seed(Settings settings) {
  // With a skew, each try first computes the popularity of every product.
  const int64_t seeds = settings.skew > 0 ? std::max<int64_t>(kSeedsTried / settings.products, 20) : kSeedsTried;
  Collision best;
  int64_t best_seed = 1;
  for (settings.seed = 1; settings.seed <= seeds; ++settings.seed) {
    const Collision collision = collision_of(settings);
    if (!collision.is_better_than(best)) continue;
    best = collision;
    best_seed = settings.seed;
  }
  return best_seed;
}

void check_searchable(const Workload& workload, const Settings& settings) {
  if (workload.needs(settings).external)
    throw InputError("explore cannot hold the steps of a service that runs by itself");
  std::vector<std::string> names;
  bool any_is_set = false;
  for (const Setting& setting : settings_table()) {
    if (!setting.traits.needs_clock) continue;
    names.push_back(setting.name());
    any_is_set |= setting.get(settings) != setting.default_value(settings);
  }
  if (any_is_set) {
    throw InputError("{} and {} mean nothing to explore, which has no clock",
                     fmt::join(names.begin(), names.end() - 1, ", "), names.back());
  }
  if (settings.threads > kMostBuyers || settings.requests > kMostRequests) {
    throw InputError("explore takes at most {} threads and {} requests: each one multiplies the schedules", kMostBuyers,
                     kMostRequests);
  }
}

Settings with_stock_for(int64_t requests, Settings settings) {
  settings.stock = settings.quantity * requests;
  return settings;
}

// Empty if the search was a real test.
std::string why_nothing_was_tested(const Exploration& exploration) {
  const Settings& settings = exploration.searches.back();
  if (exploration.told(Outcome::sold) == 0 && settings.stock >= settings.quantity) return "No schedule sold anything.";
  if (exploration.told(Outcome::cancelled) == 0 && settings.cancel_share > 0) {
    return "No schedule cancelled an order; raise --requests or --cancel-share.";
  }
  if (settings.requests > 1 && !collision_of(settings).share_a_product) {
    return "The first two buyers want different products; lower --products.";
  }
  return "";
}

}  // namespace

std::vector<Settings> plan_searches(const Workload& workload, Values given) {
  given.emplace(SettingId::threads, 2);
  const bool requests_given = given.contains(SettingId::requests);
  const bool stock_given = given.contains(SettingId::stock);
  // A cancellation needs an earlier sale, so somebody must ask twice.
  const bool cancels = given.contains(SettingId::cancel_share) && given.at(SettingId::cancel_share) > 0;
  given.emplace(SettingId::requests, given.at(SettingId::threads) + (cancels ? 1 : 0));
  Settings settings = resolve(given, workload.settings());
  check_searchable(workload, settings);
  check_combination(settings, given);
  if (!given.contains(SettingId::seed)) settings.seed = most_colliding_seed(settings);

  std::vector<Settings> searches = {stock_given ? settings : with_stock_for(1, settings)};
  if (!stock_given && settings.requests > 1) searches.push_back(with_stock_for(settings.requests, settings));
  if (settings.per_user > 0 && !given.contains(SettingId::users)) {
    Settings one_user = settings;
    one_user.users = 1;
    if (!requests_given) one_user.requests = std::clamp(settings.per_user + 1, settings.requests, kMostRequests);
    searches.push_back(stock_given ? one_user : with_stock_for(one_user.requests, one_user));
  }
  workload.check(searches.back());
  return searches;
}

Exploration run_searches(const Workload& workload, const std::vector<Settings>& searches, Servers& servers,
                         const OnSchedule& on_schedule) {
  Exploration exploration = explore(workload, searches, servers, on_schedule);
  if (exploration.verdict() == Verdict::correct) exploration.cut_short = why_nothing_was_tested(exploration);
  return exploration;
}

}  // namespace stockbench
