#include "explore/schedule_log.h"

#include <algorithm>

namespace stockbench {
namespace {

using EventKind = ScheduleEvent::Kind;

std::string text_of_step(const HeldStep& step) {
  const bool shows_time = step.kind == Step::Kind::sleep && step.order == Step::Order::matters;
  return shows_time ? step.text + " " + duration_text(step.duration) : step.text;
}

}  // namespace

ScheduleLog::ScheduleLog(const RunContext& run, const SearchCase& search_case, const History& history)
    : run_(run), case_(search_case), history_(history) {
  for (size_t buyer = 0; std::cmp_less(buyer, run.settings.threads); ++buyer)
    buyers_.push_back({case_.first_request(buyer)});
}

void ScheduleLog::note(size_t buyer, EventKind kind, const std::string& text, const StepResult& result) {
  events_.push_back(
      {buyer, kind, run_.without_prefixes(text), run_.without_prefixes(result.text), result.is_deadlock_victim});
}

// One step can end others', as a COMMIT ends a wait for its lock. They are listed in an order that does not depend on
// timing: a deadlock's victim, then the mover, then those who were let go.
void ScheduleLog::note_step(size_t mover, const HeldStep& step, const std::vector<BuyerState>& buyers) {
  std::vector<std::pair<size_t, BuyerState::FinishedStep>> ended;
  for (size_t buyer = 0; buyer < buyers.size(); ++buyer) {
    if (const auto& finished = buyers[buyer].finished) ended.emplace_back(buyer, *finished);
  }
  std::ranges::stable_sort(ended, {}, [&](const auto& entry) {
    return std::pair(!entry.second.result.is_deadlock_victim, entry.first != mover);
  });
  const bool mover_had_to_wait = ended.empty() || ended.front().first != mover;
  if (mover_had_to_wait && !buyers_[mover].is_blocked) {
    note(mover, EventKind::blocked, step.text);
    buyers_[mover].is_blocked = true;
  }
  for (const auto& [buyer, finished] : ended) {
    if (buyers_[buyer].is_blocked) {
      note(buyer, EventKind::resumed, finished.step.text, finished.result);
    } else if (finished.step.listing == Step::Listing::always) {
      note(buyer, EventKind::step, text_of_step(finished.step), finished.result);
    }
    buyers_[buyer].is_blocked = false;
    note_answers(buyer);
  }
}

void ScheduleLog::note_answers(size_t buyer) {
  RequestId& id = buyers_[buyer].next_answer;
  while (id <= run_.settings.requests && history_.requests[id].outcome != Outcome::pending) {
    note(buyer, EventKind::answer, std::string(name_of(history_.requests[id].outcome)));
    id = case_.request_after(id);
  }
}

int64_t ScheduleLog::leave_out_steps(size_t buyer, size_t from, size_t kept) {
  const auto is_its_step = [&](const ScheduleEvent& event) {
    return event.buyer == buyer && event.kind == EventKind::step;
  };
  const auto first = events_.begin() + static_cast<ptrdiff_t>(from);
  const int64_t left_out =
      std::max<int64_t>(std::count_if(first, events_.end(), is_its_step) - static_cast<int64_t>(kept), 0);
  std::vector<ScheduleEvent> remaining(events_.begin(), first);
  int64_t seen = 0;
  for (const ScheduleEvent& event : std::span(first, events_.end())) {
    if (is_its_step(event)) ++seen;
    if (!is_its_step(event) || seen > left_out) remaining.push_back(event);
  }
  events_ = std::move(remaining);
  return left_out;
}

void ScheduleLog::forget_answered() {
  const auto last_answer = std::ranges::find(events_.rbegin(), events_.rend(), EventKind::answer, &ScheduleEvent::kind);
  events_.erase(events_.begin(), last_answer.base());
}

}  // namespace stockbench
