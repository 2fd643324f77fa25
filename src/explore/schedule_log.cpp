#include "explore/schedule_log.h"

#include <algorithm>

namespace stockbench {

ScheduleLog::ScheduleLog(const RunContext& run, const History& history) : run_(run), history_(history) {
  for (RequestId first = 1; first <= run.settings.threads; ++first) buyers_.push_back({first});
}

void ScheduleLog::add(size_t buyer, ScheduleEvent::Kind kind, const std::string& text, const StepResult& result) {
  events_.push_back({buyer, kind, run_.without_prefixes(text), result});
}

// One step can end others', as a COMMIT ends a wait for its lock. They are listed in an order that does not depend on
// timing: a deadlock's victim, then the mover, then those who were let go.
void ScheduleLog::note_step(size_t mover, const BuyerState::OwnedStep& step, const std::vector<BuyerState>& buyers) {
  std::vector<std::pair<size_t, BuyerState::FinishedStep>> ended;
  for (size_t buyer = 0; buyer < buyers.size(); ++buyer) {
    if (const auto& finished = buyers[buyer].finished) ended.emplace_back(buyer, *finished);
  }
  std::ranges::stable_sort(ended, {}, [&](const auto& entry) {
    return std::pair(!entry.second.result.is_deadlock_victim, entry.first != mover);
  });
  const bool mover_had_to_wait = ended.empty() || ended.front().first != mover;
  if (mover_had_to_wait && !buyers_[mover].is_blocked) {
    add(mover, ScheduleEvent::Kind::blocked, step.text);
    buyers_[mover].is_blocked = true;
  }
  for (const auto& [buyer, finished] : ended) {
    if (buyers_[buyer].is_blocked) {
      add(buyer, ScheduleEvent::Kind::resumed, finished.text, finished.result);
    } else if (step.listing == Step::Listing::always) {
      add(buyer, ScheduleEvent::Kind::step, finished.text, finished.result);
    }
    buyers_[buyer].is_blocked = false;
    note_answers(buyer);
  }
}

void ScheduleLog::note_answers(size_t buyer) {
  RequestId& id = buyers_[buyer].next_answer;
  while (id <= run_.settings.requests && history_.requests[id].outcome != Outcome::pending) {
    add(buyer, ScheduleEvent::Kind::answer, std::string(name_of(history_.requests[id].outcome)));
    id += static_cast<RequestId>(run_.settings.threads);
  }
}

void ScheduleLog::note_expiry(size_t holder, const std::string& key) {
  add(holder, ScheduleEvent::Kind::expiry, "its lease on " + key + " runs out");
}

}  // namespace stockbench
