#include "explore/search.h"

#include "explore/schedule_tree.h"
#include "store/sql_statement.h"

namespace stockbench {
namespace {

constexpr int kMostReplays = 5;

// The worse verdict is better evidence, and then the shorter schedule.
void keep_if_better(std::optional<Witness>& kept, const Settings& settings, const ScheduleResult& schedule) {
  const auto rank = [](const ScheduleResult& one) {
    return std::tuple(-static_cast<int>(one.audit.verdict), one.events.size(), one.moves);
  };
  if (!kept || rank(schedule) < rank(kept->schedule)) kept = Witness{settings, schedule};
}

void count_schedule(const ScheduleResult& schedule, const Settings& settings, Exploration& exploration) {
  ++exploration.schedules;
  for (size_t outcome = 0; outcome < exploration.outcomes.size(); ++outcome) {
    exploration.outcomes[outcome] += schedule.audit.outcomes[outcome];
  }
  if (schedule.deadlocks > 0) {
    ++exploration.deadlocks;
    keep_if_better(exploration.deadlock_witness, settings, schedule);
  }
  const auto is_call = [](const ScheduleEvent& event) { return SqlStatement(event.text).calls_procedure(); };
  if (const auto call = std::ranges::find_if(schedule.events, is_call); call != schedule.events.end()) {
    exploration.cut_short =
        fmt::format("The search cannot interleave the statements inside a procedure: {}", call->text);
  }
  if (schedule.audit.verdict == Verdict::inconclusive) {
    exploration.cut_short = "A schedule could not be judged. " + schedule.audit.findings.back().text;
  } else if (schedule.audit.verdict != Verdict::correct) {
    ++exploration.broken;
    keep_if_better(exploration.witness, settings, schedule);
  }
}

// The search decides when a wait or a lease ends, so no real clock may get there first.
Settings without_real_timeouts(Settings settings) {
  settings.lock_wait = 1h;
  if (settings.lease > 0s) settings.lease = 1h;
  return settings;
}

// Runs the tree's next schedule. If the same moves lead to other steps than before, it tries again on rebuilt tables.
ScheduleResult run_next_schedule(Explorer& explorer, ScheduleTree& tree, Time deadline) {
  const ChooseMove choose = [&](const std::vector<Move>& moves) { return tree.choose(moves); };
  for (int tries = 1;; ++tries) {
    tree.start_schedule();
    ScheduleResult result = explorer.run_schedule(
        choose, deadline, tries == 1 ? Checkpoint::Restore::quick : Checkpoint::Restore::thorough);
    const bool diverged = result.given_up.empty() && tree.kind_of_schedule() == ScheduleTree::Kind::diverged;
    if (!diverged || tries == kMostReplays) return result;
  }
}

// False if no further search is worth starting.
bool search(const Workload& workload, const Settings& settings, Servers& servers, Time deadline,
            Exploration& exploration, const OnSchedule& on_schedule) {
  Explorer explorer(workload, without_real_timeouts(settings), servers);
  ScheduleTree tree;
  do {
    const ScheduleResult result = run_next_schedule(explorer, tree, deadline);
    if (!result.given_up.empty()) {
      exploration.cut_short = result.given_up;
      return false;
    }
    if (tree.kind_of_schedule() == ScheduleTree::Kind::diverged) {
      exploration.cut_short =
          "The same moves did not lead to the same steps: the strategy, or the server's choice of a deadlock's victim, "
          "depends on time or chance.";
    }
    if (tree.kind_of_schedule() != ScheduleTree::Kind::redundant) count_schedule(result, settings, exploration);
    if (on_schedule) on_schedule(exploration.schedules);
  } while (tree.advance());
  return true;
}

}  // namespace

Verdict Exploration::verdict() const {
  if (witness) return witness->schedule.audit.verdict;
  return cut_short.empty() ? Verdict::correct : Verdict::inconclusive;
}

Exploration explore(const Workload& workload, const std::vector<Settings>& searches, Servers& servers,
                    const OnSchedule& on_schedule) {
  Exploration exploration;
  exploration.workload = workload.name();
  exploration.searches = searches;
  const Time deadline = Clock::now() + searches.front().timeout;
  try {
    for (const Settings& settings : searches) {
      if (!search(workload, settings, servers, deadline, exploration, on_schedule)) break;
    }
  } catch (const Interrupted&) {
    exploration.cut_short = "The search was interrupted.";
  }
  return exploration;
}

}  // namespace stockbench
