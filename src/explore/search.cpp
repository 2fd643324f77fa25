#include "explore/search.h"

#include "explore/schedule_tree.h"

namespace stockbench {
namespace {

constexpr int64_t kMostBuyers = 4;
constexpr int64_t kMostRequests = 8;
constexpr int kReplays = 5;

void keep_if_better(std::optional<Witness>& kept, const Played& played, int64_t stock) {
  const auto rank = [](const Played& one) {
    return std::tuple(-static_cast<int>(one.audit.verdict), one.events.size(), one.moves);
  };
  if (!kept || rank(played) < rank(kept->played)) kept = Witness{stock, played};
}

void count_schedule(const Played& played, int64_t stock, Exploration& exploration) {
  ++exploration.schedules;
  if (played.deadlocks > 0) {
    ++exploration.deadlocks;
    keep_if_better(exploration.deadlock_witness, played, stock);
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
  Conductor conductor(settings, strategy, servers);
  ScheduleTree tree;
  for (int replays = 0;;) {
    tree.start_play();
    const Played played = conductor.play([&](const auto& moves) { return tree.choose(moves); }, deadline, replays > 0);
    if (!played.given_up.empty()) {
      exploration.cut_short = played.given_up;
      return false;
    }
    if (tree.end_play() == ScheduleTree::Play::diverged) {
      if (++replays < kReplays) continue;
      exploration.cut_short = "The same moves did not lead to the same steps: the strategy depends on time or chance.";
    }
    replays = 0;
    if (tree.end_play() != ScheduleTree::Play::redundant) count_schedule(played, settings.stock, exploration);
    if (on_schedule) on_schedule(exploration.schedules);
    if (!tree.advance()) return true;
  }
}

}  // namespace

std::vector<Settings> plan_searches(const StrategyInfo& strategy, Values given) {
  if (strategy.needs_service) throw InputError("explore cannot hold the steps of a service that runs by itself");
  given.emplace("threads", 2);
  given.emplace("requests", given.at("threads"));
  const Settings settings = resolve(given, strategy.settings);
  if (settings.rate > 0 || settings.duration > 0s || settings.fault != Fault::none) {
    throw InputError("rate, duration and fault mean nothing to explore, which has no clock");
  }
  if (settings.threads > kMostBuyers || settings.requests > kMostRequests) {
    throw InputError("explore takes at most {} threads and {} requests: each one multiplies the schedules", kMostBuyers,
                     kMostRequests);
  }
  check_combination(settings, given);
  std::vector<Settings> searches = {settings};
  if (!given.contains("stock")) {
    searches[0].stock = settings.quantity;
    if (settings.requests > 1) searches.emplace_back(settings).stock = settings.quantity * settings.requests;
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
  exploration.verdict = exploration.witness             ? exploration.witness->played.audit.verdict
                        : exploration.cut_short.empty() ? Verdict::correct
                                                        : Verdict::inconclusive;
  return exploration;
}

}  // namespace stockbench
