#include "explore/search.h"

#include "explore/schedule_tree.h"
#include "store/sql_text.h"

namespace stockbench {
namespace {

constexpr int64_t kMostBuyers = 4;
constexpr int64_t kMostRequests = 8;
constexpr int kReplays = 5;
constexpr int64_t kSeedsTried = 10'000;

void keep_if_better(std::optional<Witness>& kept, const ScheduleResult& played, int64_t stock) {
  const auto rank = [](const ScheduleResult& one) {
    return std::tuple(-static_cast<int>(one.audit.verdict), one.events.size(), one.moves);
  };
  if (!kept || rank(played) < rank(kept->played)) kept = Witness{stock, played};
}

void count_schedule(const ScheduleResult& played, int64_t stock, Exploration& exploration) {
  ++exploration.schedules;
  exploration.sales += played.audit.told(Outcome::sold);
  exploration.cancellations += played.audit.told(Outcome::cancelled);
  if (played.deadlocks > 0) {
    ++exploration.deadlocks;
    keep_if_better(exploration.deadlock_witness, played, stock);
  }
  const auto is_call = [](const ScheduleEvent& event) { return sql_verb(event.text) == "call"; };
  if (const auto call = std::ranges::find_if(played.events, is_call); call != played.events.end()) {
    exploration.cut_short =
        fmt::format("The search cannot interleave the statements inside a procedure: {}", call->text);
  }
  if (played.audit.verdict == Verdict::inconclusive) {
    exploration.cut_short = "A schedule could not be judged. " + played.audit.findings.back().text;
  } else if (played.audit.verdict != Verdict::correct) {
    ++exploration.broken;
    keep_if_better(exploration.witness, played, stock);
  }
}

// False if no further search is worth starting.
bool search(const StrategyInfo& strategy, Settings settings, Servers& servers, Time deadline, Exploration& exploration,
            const std::function<void(int64_t)>& on_schedule) {
  // The search decides when a wait or a lease ends, so no real clock may get there first.
  settings.lock_wait = 1h;
  if (settings.lease > 0s) settings.lease = 1h;
  Explorer explorer(settings, strategy, servers);
  ScheduleTree tree;
  for (int replays = 0;;) {
    tree.start_play();
    const ScheduleResult played =
        explorer.play([&](const auto& moves) { return tree.choose(moves); }, deadline, replays > 0);
    if (!played.given_up.empty()) {
      exploration.cut_short = played.given_up;
      return false;
    }
    if (tree.end_play() == ScheduleTree::Play::diverged) {
      if (++replays < kReplays) continue;
      exploration.cut_short =
          "The same moves did not lead to the same steps: the strategy, or the server's choice of a deadlock's victim, "
          "depends on time or chance.";
    }
    replays = 0;
    if (tree.end_play() != ScheduleTree::Play::redundant) count_schedule(played, settings.stock, exploration);
    if (on_schedule) on_schedule(exploration.schedules);
    if (!tree.advance()) return true;
  }
}

// Whether the first two requests share products, take them in different orders, and the last one cancels.
int collision(const Settings& settings) {
  const Requests requests(settings);
  const Request first = requests.make(1);
  const Request second = requests.make(2);
  std::vector<ProductId> in_first_order;
  std::vector<ProductId> in_second_order;
  std::ranges::copy_if(first.products(), std::back_inserter(in_first_order),
                       [&](ProductId one) { return std::ranges::count(second.products(), one) > 0; });
  std::ranges::copy_if(second.products(), std::back_inserter(in_second_order),
                       [&](ProductId one) { return std::ranges::count(in_first_order, one) > 0; });
  if (in_first_order.empty()) return 0;
  return 1 + (in_first_order != in_second_order ? 2 : 0) +
         (requests.make(static_cast<RequestId>(settings.requests)).wants_to_cancel ? 1 : 0);
}

int64_t most_colliding_seed(Settings settings) {
  const int64_t seeds = settings.skew > 0 ? std::max<int64_t>(kSeedsTried / settings.products, 20) : kSeedsTried;
  std::pair<int, int64_t> best;
  for (settings.seed = 1; settings.seed <= seeds; ++settings.seed)
    best = std::max(best, {collision(settings), -settings.seed});
  return best.first > 0 ? -best.second : 1;
}

// Schedules that all held prove nothing if the thing to be tested never happened in them.
std::string why_vacuous(const Exploration& exploration) {
  const Settings& settings = exploration.searches.back();
  if (exploration.sales == 0 && settings.stock >= settings.quantity) return "No schedule sold anything.";
  if (exploration.cancellations == 0 && settings.cancel_share > 0)
    return "No schedule cancelled an order; raise --requests or --cancel-share.";
  if (settings.requests > 1 && collision(settings) == 0)
    return "The first two buyers want different products; lower --products.";
  return "";
}

}  // namespace

std::vector<Settings> plan_searches(const StrategyInfo& strategy, Values given) {
  if (strategy.needs_service) throw InputError("explore cannot hold the steps of a service that runs by itself");
  given.emplace("threads", 2);
  const bool requests_given = given.contains("requests");
  // A cancellation needs an earlier sale, so somebody must ask twice.
  const bool cancels = given.contains("cancel-share") && given.at("cancel-share") > 0;
  given.emplace("requests", given.at("threads") + (cancels ? 1 : 0));
  Settings settings = resolve(given, strategy.settings);
  if (settings.rate > 0 || settings.duration > 0s || settings.fault != Fault::none) {
    throw InputError("rate, duration and fault mean nothing to explore, which has no clock");
  }
  if (settings.threads > kMostBuyers || settings.requests > kMostRequests) {
    throw InputError("explore takes at most {} threads and {} requests: each one multiplies the schedules", kMostBuyers,
                     kMostRequests);
  }
  check_combination(settings, given);
  if (!given.contains("seed")) settings.seed = most_colliding_seed(settings);
  std::vector<Settings> searches = {settings};
  if (!given.contains("stock")) {
    searches[0].stock = settings.quantity;
    if (settings.requests > 1) searches.emplace_back(settings).stock = settings.quantity * settings.requests;
  }
  if (settings.per_user > 0 && !given.contains("users")) {
    Settings& greedy = searches.emplace_back(settings);
    greedy.users = 1;
    if (!requests_given) greedy.requests = std::clamp(settings.per_user + 1, settings.requests, kMostRequests);
    if (!given.contains("stock")) greedy.stock = greedy.quantity * greedy.requests;
  }
  if (strategy.check) strategy.check(searches.back());
  return searches;
}

Exploration explore(const StrategyInfo& strategy, const std::vector<Settings>& searches, Servers& servers,
                    const std::function<void(int64_t)>& on_schedule) {
  Exploration exploration;
  exploration.strategy = strategy.name;
  exploration.searches = searches;
  const Time deadline = Clock::now() + searches.front().timeout;
  try {
    for (const Settings& settings : searches) {
      if (!search(strategy, settings, servers, deadline, exploration, on_schedule)) break;
    }
  } catch (const Interrupted&) {
    exploration.cut_short = "The search was interrupted.";
  }
  if (!exploration.witness && exploration.cut_short.empty()) exploration.cut_short = why_vacuous(exploration);
  exploration.verdict = exploration.witness             ? exploration.witness->played.audit.verdict
                        : exploration.cut_short.empty() ? Verdict::correct
                                                        : Verdict::inconclusive;
  return exploration;
}

}  // namespace stockbench
