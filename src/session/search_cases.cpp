#include "session/search_cases.h"

#include <algorithm>

#include "session/baskets.h"

namespace stockbench {
namespace {

constexpr int64_t kMostSerialRequests = 1000;
constexpr size_t kMostWaysToMeet = 10;

void refuse_unsearchable(const Settings& settings, const Values& given) {
  std::vector<std::string> names;
  bool any_is_set = false;
  for (const Setting& setting : settings_table()) {
    if (!setting.traits.only_for_load) continue;
    names.push_back(setting.name());
    any_is_set |= given.contains(setting.id) && given.at(setting.id) != setting.default_value(settings);
  }
  if (any_is_set) {
    throw InputError("{} and {} are for run, and have no effect on explore",
                     fmt::join(names.begin(), names.end() - 1, ", "), names.back());
  }
  if (std::cmp_greater(settings.threads, kMostBuyers) || settings.requests > kMostRacingRequests) {
    throw InputError("explore takes at most {} threads and {} requests: each one multiplies the schedules", kMostBuyers,
                     kMostRacingRequests);
  }
}

std::string conditions_of(const SearchCase& search_case) {
  const Settings& settings = search_case.settings;
  std::vector<std::string> parts = {"stock " + with_commas(settings.stock)};
  if (search_case.serial_requests > 0)
    parts.push_back("after " + counted(search_case.serial_requests, "earlier request") +
                    (search_case.resends_serial_requests ? " (each delivered twice)" : ""));
  if (settings.users < settings.requests)
    parts.push_back(settings.users == 1 ? "one user" : counted(settings.users, "user"));
  if (search_case.has_resend)
    parts.push_back(fmt::format("a {} delivered twice", settings.cancel_share > 0 ? "cancellation" : "purchase"));
  if (settings.products > 1 && !search_case.has_resend)
    parts.emplace_back(describe_baskets(settings, search_case.serial_requests));
  return fmt::to_string(fmt::join(parts, ", "));
}

class Planner {
 public:
  Planner(const Workload& workload, Values given) : workload_(workload), given_(std::move(given)) {
    Values values = given_;
    values.emplace(SettingId::threads, 2);
    // A cancellation needs an earlier sale, so somebody must ask twice.
    const bool cancels = values.contains(SettingId::cancel_share) && values.at(SettingId::cancel_share) > 0;
    values.emplace(SettingId::requests, values.at(SettingId::threads) + (cancels ? 1 : 0));
    base_ = resolve(values, workload.settings());
    refuse_unsearchable(base_, given_);
    for (const Setting& setting : settings_table()) {
      if (setting.traits.only_for_load) setting.set(base_, setting.default_value(base_));
    }
    check_combination(base_, values);
  }

  SearchPlan plan() {
    const std::vector<Settings> baskets = is_given(SettingId::seed) ? std::vector{base_} : ways_to_meet(base_);
    const std::span searched = std::span(baskets).first(std::min(baskets.size(), kMostWaysToMeet));
    for (const Settings& settings : searched) add_stocks({settings});
    if (base_.resend_share > 0) add_resends();
    const Needs needs = workload_.needs(base_);
    const bool users_matter = base_.per_user > 0 || needs.reads_user;
    if (users_matter && !is_given(SettingId::users) && base_.requests > 1) {
      for (const Settings& settings : searched) add_one_user(settings);
    }
    if (base_.per_user == 1 && base_.cancel_share > 0 && !is_given(SettingId::requests)) add_after_cancellation();
    if (!tests_stock_limit() && !is_given(SettingId::requests)) add_race_for_last_unit();
    if (!is_given(SettingId::stock) && !is_given(SettingId::requests)) {
      // A sale leaves rows that the set-up did not, and buyers who find nothing take other paths.
      if (needs.runs_user_code()) add_after_sales(2 * base_.quantity, 1);
      add_after_sales(base_.quantity, 1);
    }
    for (SearchCase& search_case : plan_.cases) {
      search_case.conditions = conditions_of(search_case);
      workload_.check(search_case.settings);
    }
    if (const int64_t products = baskets.front().products; products < base_.products) {
      plan_.left_out.push_back(fmt::format("The catalogue was cut to {}.", counted(products, "product")));
    }
    if (baskets.size() > kMostWaysToMeet) {
      plan_.left_out.push_back(fmt::format("Of {} ways in which two orders can share products, {} were searched.",
                                           baskets.size(), kMostWaysToMeet));
    }
    plan_.untested = why_untested();
    return plan_;
  }

 private:
  bool is_given(SettingId id) const { return given_.contains(id); }

  // Stock for one request shows an oversale. It leaves a rest that is too small for another, if it can.
  // Stock for all shows a lost update or a lost sale.
  void add_stocks(SearchCase search_case) {
    Settings& settings = search_case.settings;
    const int64_t for_one = 2 * settings.quantity - 1;
    const int64_t for_all = settings.quantity * settings.requests;
    const std::vector<int64_t> stocks = settings.requests > 1 ? std::vector{for_one, for_all} : std::vector{for_one};
    for (const int64_t stock : is_given(SettingId::stock) ? std::vector{settings.stock} : stocks) {
      settings.stock = stock;
      plan_.cases.push_back(search_case);
    }
  }

  // Its buyers all want the same products, and none of them cancels.
  SearchCase plain_case(int64_t stock, int64_t serial_requests, int64_t racing_requests) const {
    SearchCase search_case{.settings = base_, .serial_requests = serial_requests};
    Settings& settings = search_case.settings;
    settings.stock = stock;
    settings.products = settings.items;
    settings.cancel_share = 0;
    settings.requests = serial_requests + racing_requests;
    settings.users = is_given(SettingId::users) ? std::min(settings.users, settings.requests) : settings.requests;
    return search_case;
  }

  // The last buyer delivers the first one's request again.
  SearchCase resend_case(int64_t stock, int64_t serial_requests) const {
    const int64_t buyers = std::max<int64_t>(base_.threads, 2);
    SearchCase search_case = plain_case(stock, serial_requests, buyers - 1);
    search_case.settings.threads = buyers;
    search_case.has_resend = true;
    return search_case;
  }

  // The request finds stock for a second effect, or for one, or for none. Or else it is refused, or is a cancellation.
  void add_resends() {
    const int64_t quantity = base_.quantity;
    const bool has_stock = is_given(SettingId::stock);
    const int64_t for_all = has_stock ? base_.stock : quantity * std::max<int64_t>(base_.threads, 2);
    plan_.cases.push_back(resend_case(for_all, 0));
    if (!has_stock) plan_.cases.push_back(resend_case(2 * quantity - 1, 0));
    const int64_t sold_out = has_stock ? base_.stock : quantity;
    const int64_t sales = sold_out / quantity;
    if (sales > 0 && sales <= kMostSerialRequests && !is_given(SettingId::requests))
      plan_.cases.push_back(resend_case(sold_out, sales));
    if (base_.per_user > 0 && base_.per_user <= kMostSerialRequests) {
      plan_.cases.push_back(resend_case(has_stock ? base_.stock : for_all + base_.per_user * quantity, base_.per_user));
      plan_.cases.back().settings.users = 1;
    }
    if (base_.cancel_share == 0) return;
    plan_.cases.push_back(resend_case(for_all, 1));
    plan_.cases.back().settings.cancel_share = 1;  // the first request has nothing to cancel, so it buys
  }

  // A user buys and cancels. That must leave room for exactly one of the orders that then race.
  void add_after_cancellation() {
    SearchCase search_case =
        plain_case(is_given(SettingId::stock) ? base_.stock : base_.quantity * base_.threads, 2, base_.threads);
    search_case.settings.users = 1;
    search_case.settings.cancel_share = 1;
    search_case.resends_serial_requests = base_.resend_share > 0;
    plan_.cases.push_back(search_case);
  }

  void add_one_user(Settings settings) {
    settings.users = 1;
    SearchCase search_case{.settings = settings, .judges_lost_sales = settings.per_user > 0};
    if (settings.per_user == 0) {
      add_stocks(search_case);
      return;
    }
    // The racing requests compete for the last order that the user may have.
    if (!is_given(SettingId::requests))
      search_case.serial_requests = std::min(settings.per_user - 1, kMostSerialRequests);
    search_case.settings.requests += search_case.serial_requests;
    if (!is_given(SettingId::stock)) search_case.settings.stock = settings.quantity * search_case.settings.requests;
    plan_.cases.push_back(search_case);
  }

  // With a given stock that is enough for all, earlier requests buy all but the last unit.
  void add_race_for_last_unit() {
    const int64_t sales = base_.stock / base_.quantity;
    add_after_sales(base_.stock, base_.threads > 1 ? sales - 1 : sales);
  }

  void add_after_sales(int64_t stock, int64_t sales) {
    if (sales > kMostSerialRequests) return;
    const SearchCase search_case = plain_case(stock, sales, base_.threads);
    const Settings& settings = search_case.settings;
    const bool users_cannot_buy_it_all =
        settings.per_user > 0 && settings.users * settings.per_user * settings.quantity <= stock;
    if (!users_cannot_buy_it_all) plan_.cases.push_back(search_case);
  }

  bool tests_stock_limit() const {
    return std::ranges::any_of(
        plan_.cases, [](const SearchCase& one) { return !one.has_resend && asks_for_more_than_stock(one.settings); });
  }

  std::string why_untested() const {
    const auto passes_user_limit = [](const SearchCase& one) {
      const Settings& settings = one.settings;
      const bool has_stock =
          settings.stock * settings.products >= (settings.per_user + 1) * settings.quantity * settings.items;
      return !one.has_resend && settings.requests > settings.users * settings.per_user && has_stock;
    };
    const auto buyers_meet = [](const SearchCase& one) {
      return !one.has_resend && share_a_product(one.settings, one.serial_requests);
    };
    if (base_.requests > 1 && std::ranges::none_of(plan_.cases, buyers_meet)) {
      return "The first two buyers want different products; lower --products, or leave out --seed.";
    }
    if (base_.per_user > 0 && std::ranges::none_of(plan_.cases, passes_user_limit)) {
      return "No user asked for more than the per-user limit while stock remained, so that limit was never tested. "
             "Leave out --users, --requests and --stock.";
    }
    const bool users_cannot_buy_it_all = base_.per_user > 0 && is_given(SettingId::users) &&
                                         base_.users * base_.per_user * base_.quantity <= base_.stock;
    if (!tests_stock_limit() && !users_cannot_buy_it_all) {
      return fmt::format(
          "The requests never asked for more than the stock of {}, so that limit was never tested. Lower --stock, or "
          "leave out --requests.",
          with_commas(plan_.cases.front().settings.stock));
    }
    return "";
  }

  const Workload& workload_;
  Values given_;
  Settings base_;
  SearchPlan plan_;
};

}  // namespace

SearchPlan plan_cases(const Workload& workload, const Values& given) { return Planner(workload, given).plan(); }

std::optional<SearchCase> with_one_buyer_less(const SearchCase& search_case) {
  SearchCase smaller = search_case;
  Settings& settings = smaller.settings;
  if (settings.threads <= 2) return std::nullopt;
  const bool each_has_own_user = settings.users >= settings.requests;
  --settings.threads;
  --settings.requests;
  settings.instances = std::min(settings.instances, settings.threads);
  if (each_has_own_user) settings.users = settings.requests;
  smaller.conditions = conditions_of(smaller);
  return smaller;
}

}  // namespace stockbench
