#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace stockbench {

// In a search. Its actors are the buyers, and then each instance's background job. Where the search treats both alike,
// its code calls them buyers.
inline constexpr size_t kMostBuyers = 4;
inline constexpr size_t kMostActors = 2 * kMostBuyers;

// One line of a witness.
struct ScheduleEvent {
  enum class Kind {
    step,
    blocked,
    resumed,
    answer,
    expiry,    // of the buyer's lease
    pause,     // time passes before the buyer's next step
    loop,      // steps that repeat are left out
    together,  // the buyer's next step and another's are sent at the same moment
    resend,    // the buyer delivers another's request again
    response,  // a service's, to an HTTP request
    waits,     // inside the service, with no statement to show
  };

  size_t buyer;  // from 0
  Kind kind;
  std::string text;
  std::string result = {};
  bool is_deadlock_victim = false;
  bool is_background = false;
  std::string request = {};  // the HTTP request that it belongs to
};

inline constexpr std::array<std::string_view, 11> kEventNames = {
    "step", "blocked", "resumed", "answer", "expiry", "pause", "loop", "together", "resend", "response", "waits"};

// An order of steps that went wrong, as it is shown and stored.
struct Witness {
  std::string conditions;  // "stock 1, two users"
  std::vector<ScheduleEvent> events;
};

}  // namespace stockbench
