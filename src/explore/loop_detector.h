#pragma once

#include <deque>
#include <map>
#include <set>

#include "explore/held_step.h"

// Recognises that a script is in a loop, which would otherwise give schedules without end. It watches one attempt.
//
// A loop is `waiting` if it is proved to change nothing: the script is about to make the same step in the same state
// for the third time, and has changed no data since the first. The first round may have taken a lock or a snapshot. The
// second did nothing at all, so it will repeat until another buyer changes something.
//
// A loop that counts its tries, or draws a random backoff, is never in the same state twice. It may give up, and then
// do anything. Its first rounds are ordinary moves. After those it is `spinning`: it goes on with no other buyer in
// between, until it leaves the loop. If it has not done so after many more steps, it is taken to be `waiting`.
//
// Example, while another buyer holds the lock:
//
//   while not lock() do sleep(10) end                          lock, sleep, lock, sleep; then it is waiting
//   for try = 1, 50 do if lock() then break end sleep(10) end  four rounds as moves; then it spins through the other 46

namespace stockbench {

class LoopDetector {
 public:
  enum class State { free, spinning, waiting };

  static constexpr int kRoundsAsMoves = 4;
  static constexpr int kLongSpin = 10'000;  // steps
  static constexpr int kShortSpin = 100;    // for a loop in which a long spin was in vain
  static constexpr int kMostSteps = 2000;   // of an attempt, apart from its spins

  // The buyer is now held before this step.
  State arrive(const HeldStep& step, const std::set<uint64_t>& endless_places);
  bool has_spun_in_vain() const { return steps_spinning_ > kLongSpin; }
  std::set<uint64_t> places_in_loop() const;
  // What that step did.
  void note_change(bool is_committed);
  void note_transaction_end(bool committed);

  // It counts afresh, to see whether the buyer is still waiting.
  void resume();
  bool has_left_loop() const { return has_left_loop_; }
  bool is_past_step_limit() const { return steps_ > kMostSteps; }
  size_t steps_in_round() const { return steps_in_round_; }

 private:
  struct Visit {
    uint64_t place;
    uint64_t state;
    std::string text;
    bool changed_data = false;
    bool change_is_committed = false;
  };
  struct Repeats {
    int of_state = 0;
    int of_step = 0;
  };

  // Since the last change of data.
  Repeats count_repeats(const Visit& visit) const;

  std::deque<Visit> visits_;        // the latest ones
  std::map<uint64_t, int> rounds_;  // by place
  int steps_ = 0;
  int steps_spinning_ = 0;  // zero unless it is spinning
  size_t steps_in_round_ = 1;
  bool was_proved_ = false;
  bool waited_on_proof_ = false;  // so any change shows that it has left the loop
  bool has_left_loop_ = false;
};

}  // namespace stockbench
