#pragma once

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

namespace stockbench {

// Tells a script's sleep between two tries of a lock from a sleep that stands for work. The search must know: it holds
// a poll until somebody else has moved, and doing that to any other sleep would leave schedules out.
//
// A sleep is a poll if it follows the same command as an earlier sleep of the attempt did.
class PollDetector {
 public:
  void start_attempt() {
    last_command_ = 0;
    before_sleeps_.clear();
  }

  void note_command(std::string_view text) { last_command_ = std::hash<std::string_view>()(text); }

  // Call it once for each sleep.
  bool sleep_is_poll() {
    if (before_sleeps_.size() == kMostPlainSleeps || std::ranges::count(before_sleeps_, last_command_) > 0) return true;
    before_sleeps_.push_back(last_command_);
    return false;
  }

 private:
  // A loop whose command differs each time must still end in a poll, or the search would have no end.
  static constexpr size_t kMostPlainSleeps = 8;

  size_t last_command_ = 0;  // its hash
  std::vector<size_t> before_sleeps_;
};

}  // namespace stockbench
