#pragma once

#include "explore/schedule.h"
#include "explore/step_scheduler.h"
#include "workload/run_context.h"

namespace stockbench {

// Writes down what happens in one schedule, as a witness shows it.
class ScheduleLog {
 public:
  ScheduleLog(const RunContext& run, const History& history);

  // After `mover` started this step, or timed out in it, and all buyers settled in these states.
  void note_step(size_t mover, const BuyerState::OwnedStep& step, const std::vector<BuyerState>& buyers);
  void note_expiry(size_t holder, const std::string& key);

  // The request that the buyer is serving; past the last if it has answered them all.
  RequestId current_request(size_t buyer) const { return buyers_[buyer].next_answer; }
  const std::vector<ScheduleEvent>& events() const { return events_; }

 private:
  struct LoggedBuyer {
    RequestId next_answer;
    bool is_blocked = false;
  };

  void add(size_t buyer, ScheduleEvent::Kind kind, const std::string& text, const StepResult& result = {});
  void note_answers(size_t buyer);

  const RunContext& run_;
  const History& history_;
  std::vector<LoggedBuyer> buyers_;
  std::vector<ScheduleEvent> events_;
};

}  // namespace stockbench
