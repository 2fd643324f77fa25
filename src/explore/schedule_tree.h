#pragma once

#include <optional>

#include "explore/schedule.h"

namespace stockbench {

// A depth-first walk over every schedule, by playing each from the start. Sleep sets leave out the orders that differ
// from an earlier one only by swapping moves that commute.
class ScheduleTree {
 public:
  enum class Play {
    fresh,
    redundant,  // every way on from some point had been covered
    diverged,   // the same moves as before did not lead to the same choices
  };

  void start_play();
  // The index of the move to make.
  size_t choose(const std::vector<Move>& moves);
  Play end_play() const;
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
  Play play_ = Play::fresh;
};

}  // namespace stockbench
