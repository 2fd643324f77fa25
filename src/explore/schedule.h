#pragma once

#include <string>
#include <vector>

namespace stockbench {

// Something that can happen next: a buyer's step, or a lease running out.
struct Move {
  // Steps on different servers commute. One inside the instance may depend on either.
  enum class Place { mysql, redis, instance };

  int buyer;  // from 0; negative for an expiry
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

  int buyer;  // from 0; for an expiry, the holder
  Kind kind;
  std::string text;
  std::string result = {};
};

}  // namespace stockbench
