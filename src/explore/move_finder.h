#pragma once

#include "explore/step_driver.h"
#include "model/requests.h"

namespace stockbench {

// Finds the moves that are possible between two turns of a schedule.
class MoveFinder {
 public:
  // It adds to `result`.
  MoveFinder(SearchContext& context, StepDriver& driver, ScheduleResult& result);

  // The buyers who have a step to make or a sleep to end, and do not wait in a loop.
  BuyerSet ready_buyers() const;
  bool may_wake(size_t buyer);
  // Its next move sends a statement.
  bool sends_sql(size_t buyer) const;
  Offer offer();
  // Adds the pairs of next statements that could race if they were sent at the same moment.
  void note_meetings();

 private:
  size_t stand_in_for(size_t buyer) const;
  bool has_moved(size_t buyer) const;
  std::set<Nanos> pauses_before(const HeldStep& step);
  bool named_lock_is_taken(const HeldStep& step) const;
  bool can_race_inside(const StatementFacts& statement) const;

  SearchContext& context_;
  StepDriver& driver_;
  ScheduleResult& result_;
  const Behaviour known_;
  Requests requests_;
};

}  // namespace stockbench
