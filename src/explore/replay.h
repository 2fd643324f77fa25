#pragma once

#include "explore/explorer.h"

namespace stockbench {

// Makes the moves in their order as far as they are possible, and after them goes on with no preemption.
ChooseMove following(std::vector<Move> moves);

// A schedule that is worth showing, with its case.
struct Counterexample {
  SearchCase search_case;
  ScheduleResult schedule;
  int replays = 0;
  int recurrences = 0;

  Witness witness() const { return {search_case.conditions, schedule.events}; }
};

// Makes it simpler while it keeps its verdict: with no pause, and with fewer changes from one buyer to another.
void shrink(Counterexample& example, Explorer& explorer, Time deadline);
// Runs it again a few times, and counts how often it ends the same.
void confirm(Counterexample& example, Explorer& explorer, Time deadline);

// The n-th of many tries of a move that sends two statements together. Each try has another delay between them.
ScheduleResult run_together(const std::vector<Move>& moves, int attempt, Explorer& explorer, const Behaviour& known,
                            Time deadline);

}  // namespace stockbench
