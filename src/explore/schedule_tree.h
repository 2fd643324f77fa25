#pragma once

#include <optional>

#include "explore/schedule.h"

namespace stockbench {

// Chooses the moves so that, run after run, every schedule is tried: a depth-first walk over the tree of choices.
//
// A running schedule cannot be rewound, so each one is run from the start. The tree repeats the previous schedule's
// choices up to the last point that still has an untried move, takes that move, and from there on takes the first move
// that is not asleep.
//
// Sleep sets leave out a schedule that differs from an earlier one only in the order of moves that commute. A move that
// has been tried at a point sleeps in that point's later branches, until a move is made that does not commute with it.
//
// Example: A's next step is on MySQL, and B's is on Redis. The first schedule goes A, B. The second starts with B.
// There A is asleep, since B, A would end as A, B did. If nothing else can move, that schedule is `redundant`:
// it still runs to its end, but it is not counted.
class ScheduleTree {
 public:
  enum class Kind {
    fresh,
    redundant,  // every way on from some point had been covered
    diverged,   // the same moves as before did not lead to the same choices
  };

  void start_schedule();
  // The index of the move to make.
  size_t choose(const std::vector<Move>& moves);
  // Once the schedule has ended.
  Kind kind_of_schedule() const;
  // Moves on to the next schedule. False if there is none.
  bool advance();

 private:
  struct Choice {
    std::vector<Move> moves;
    std::vector<Move> asleep;
    size_t taken = 0;

    // Moves `taken` to the first move from there that is awake. False if there is none.
    bool skip_sleepers();
  };

  std::vector<Choice> path_;
  size_t depth_ = 0;
  Kind kind_ = Kind::fresh;
};

}  // namespace stockbench
