#include "explore/case_search.h"

#include "store/sql_statement.h"

namespace stockbench {
namespace {

constexpr int kMostReplays = 5;
constexpr size_t kMostMeetings = 6;
constexpr int kTriesOfMeeting = 200;
constexpr Nanos kTimeForMeeting = 2s;
constexpr Nanos kTimeForAllMeetings = 10s;

// The worse verdict is better evidence, and then the shorter schedule.
void keep_if_better(std::optional<Counterexample>& kept, const SearchCase& search_case,
                    const ScheduleResult& schedule) {
  const auto rank = [](const ScheduleResult& one) {
    return std::tuple(-static_cast<int>(one.audit.verdict), one.had_pause, one.events.size());
  };
  if (!kept || rank(schedule) < rank(kept->schedule)) kept = Counterexample{search_case, schedule};
}

}  // namespace

bool CaseSearch::run(Explorer& explorer, int most_preemptions) {
  if (!tree_) start_again(exploration_.behaviour);
  while (has_schedule_within(most_preemptions)) {
    if (!run_next_schedule(explorer)) return false;
  }
  for (auto& [shapes, meeting] : meetings_) {
    if (meeting && !send_together(*std::exchange(meeting, std::nullopt), explorer)) return false;
  }
  return true;
}

void CaseSearch::start_again(const Behaviour& known) {
  using enum ScheduleTree::Reduction;
  known_ = known;
  exploration_.behaviour = known;
  if (!options_.reduces || known.is_opaque) {
    tree_.emplace(none);
  } else {
    tree_.emplace(known.reaches_max_pause ? sleep_sets : full);
  }
  counts_ = {};
  meetings_.clear();
}

bool CaseSearch::run_next_schedule(Explorer& explorer) {
  const ChooseMove choose = [&](const Offer& offer, std::span<const Turn> turns) {
    return tree_->choose(offer, turns);
  };
  ScheduleResult schedule;
  ScheduleTree::Kind kind = ScheduleTree::Kind::diverged;
  for (int tries = 0; tries < kMostReplays && kind == ScheduleTree::Kind::diverged && !schedule.ends_search; ++tries) {
    tree_->start_schedule();
    schedule = explorer.run_schedule(choose, known_, deadline_, 0s);
    if (schedule.behaviour != known_) {
      start_again(schedule.behaviour);
      return true;
    }
    kind = schedule.has_diverged ? ScheduleTree::Kind::diverged : tree_->finish_schedule(schedule.turns);
  }
  if (kind == ScheduleTree::Kind::diverged && schedule.doubt.empty()) {
    schedule.doubt =
        "The same order did not lead to the same steps, so something in the code or the server depends on time or "
        "chance.";
  }
  note_run(schedule, kind == ScheduleTree::Kind::fresh && schedule.was_judged());
  for (const Meeting& meeting : schedule.meetings) note(meeting);
  is_finished_ = !tree_->advance();
  return judge(schedule);
}

void CaseSearch::note_run(const ScheduleResult& schedule, bool is_counted) {
  if (options_.on_run) options_.on_run(schedule, is_counted);
  if (!is_counted) return;
  counts_.add({1, schedule.went_wrong() ? 1 : 0, schedule.deadlocks > 0 ? 1 : 0, schedule.audit.outcomes});
}

void CaseSearch::note(const Meeting& meeting) {
  const std::string key = fmt::format("{:03} {}{}", meeting.moves.size(), SqlStatement(meeting.statement).shape(),
                                      SqlStatement(meeting.other_statement).shape());
  if (meetings_.size() < kMostMeetings) meetings_.try_emplace(key, meeting);
}

bool CaseSearch::judge(const ScheduleResult& schedule) {
  exploration_.ran_loop_alone |= schedule.ran_loop_alone;
  exploration_.draws.add(schedule.draws);
  if (schedule.deadlocks > 0) keep_if_better(exploration_.deadlock_witness, case_, schedule);
  if (schedule.went_wrong()) keep_if_better(exploration_.witness, case_, schedule);
  if (!schedule.given_up.empty()) {
    doubt(schedule.given_up, Clock::now() < deadline_ ? &schedule : nullptr);
  } else if (schedule.audit.verdict == Verdict::inconclusive) {
    doubt("A schedule could not be judged. " + schedule.audit.findings.back().text, &schedule);
  } else if (!schedule.doubt.empty()) {
    doubt(schedule.doubt, nullptr);
  }
  exploration_.stopped_at_violation = options_.stops_at_violation && schedule.audit.verdict == Verdict::violated;
  return !schedule.ends_search && !exploration_.stopped_at_violation;
}

// The first reason stands.
void CaseSearch::doubt(const std::string& why, const ScheduleResult* schedule) {
  if (!exploration_.cut_short.empty()) return;
  exploration_.cut_short = why;
  if (schedule != nullptr && !schedule->events.empty()) exploration_.unjudged = Counterexample{case_, *schedule};
}

bool CaseSearch::send_together(const Meeting& meeting, Explorer& explorer) {
  const Time start = Clock::now();
  const Time end =
      std::min(deadline_, start + std::min(kTimeForMeeting, kTimeForAllMeetings - exploration_.time_on_meetings));
  int tries = 0;
  ScheduleResult schedule;
  for (; tries < kTriesOfMeeting && Clock::now() < end && schedule.audit.verdict != Verdict::violated; ++tries) {
    schedule = run_together(meeting.moves, tries, explorer, known_, deadline_);
    note_run(schedule, schedule.audit.verdict == Verdict::violated);
    if (!judge(schedule)) return false;
  }
  exploration_.time_on_meetings += Clock::now() - start;
  doubt(fmt::format(
            "This statement reads and writes in several parts, and the search cannot order those parts: {}. "
            "Two buyers sent their statements at the same moment {}. No violation was seen, but one is still possible.",
            shortened(meeting.statement, 300), counted(tries, "time")),
        nullptr);
  return true;
}

}  // namespace stockbench
