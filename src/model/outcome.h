#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace stockbench {

// What a request was told.
enum class Outcome : uint8_t {
  pending,  // no answer yet. In a finished run: the timeout came before the request started
  sold,
  sold_out,
  refused,  // the user is at the per-user limit
  cancelled,
  unknown,  // it may have taken effect, and no answer came
  failed_deadlock,
  failed_conflict,
  failed_lock_timeout,
  failed_pool_timeout,
  failed_connection,
  failed_other,
};

inline constexpr std::array kOutcomeNames = std::to_array<std::string_view>(
    {"not_started", "sold", "sold_out", "refused", "cancelled", "unknown", "failed_deadlock", "failed_conflict",
     "failed_lock_timeout", "failed_pool_timeout", "failed_connection", "failed_other"});

inline std::string_view name_of(Outcome outcome) { return kOutcomeNames[static_cast<size_t>(outcome)]; }
inline bool is_failure(Outcome outcome) { return outcome >= Outcome::failed_deadlock; }
// The answer promises that the request took effect.
inline bool is_success(Outcome outcome) { return outcome == Outcome::sold || outcome == Outcome::cancelled; }

}  // namespace stockbench
