#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/audit.h"
#include "history/step_trace.h"

namespace stockbench {

// Something that the search can choose to happen next: a buyer's step, or a lease running out.
struct Move {
  // Steps on different servers commute. One inside the instance may depend on either.
  enum class Place { mysql, redis, instance };

  std::optional<size_t> buyer;  // from 0; nothing for an expiry
  Place place;
  std::string key = {};  // the one that expires

  bool operator==(const Move&) const = default;
  bool commutes_with(const Move& other) const {
    return buyer != other.buyer && place != other.place && place != Place::instance && other.place != Place::instance;
  }
};

// One line of a witness.
struct ScheduleEvent {
  enum class Kind { step, blocked, resumed, answer, expiry };

  size_t buyer;  // from 0; for an expiry, the holder
  Kind kind;
  std::string text;
  StepResult result = {};
};

struct ScheduleResult {
  std::vector<ScheduleEvent> events;
  size_t moves = 0;
  Audit audit;
  int64_t deadlocks = 0;
  std::string given_up;  // why it could not be run to its end
};

}  // namespace stockbench
