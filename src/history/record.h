#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "history/counters.h"
#include "model/requests.h"

namespace stockbench {

// What a request was told. The names are the result's columns.
enum class Outcome : uint8_t {
  pending,  // in a finished run: the timeout came before it started
  sold,
  sold_out,
  refused,
  cancelled,
  unknown,
  failed_deadlock,
  failed_conflict,
  failed_lock_timeout,
  failed_pool_timeout,
  failed_connection,
  failed_other,
};
inline constexpr std::array<std::string_view, 12> kOutcomeNames = {"not_started",
                                                                   "sold",
                                                                   "sold_out",
                                                                   "refused",
                                                                   "cancelled",
                                                                   "unknown",
                                                                   "failed_deadlock",
                                                                   "failed_conflict",
                                                                   "failed_lock_timeout",
                                                                   "failed_pool_timeout",
                                                                   "failed_connection",
                                                                   "failed_other"};

inline bool is_failure(Outcome outcome) { return outcome >= Outcome::failed_deadlock; }
inline bool changes_stock(Outcome outcome) { return outcome == Outcome::sold || outcome == Outcome::cancelled; }
inline std::string_view name_of(Outcome outcome) { return kOutcomeNames[static_cast<size_t>(outcome)]; }

// What was seen to happen to a request. The audit's explanations come from these, never from the settings.
enum class Flag : uint16_t {
  started = 1 << 0,
  cancellation = 1 << 1,
  commit_sent = 1 << 2,
  excused = 1 << 3,         // an injected fault, or a bound of the search, ended it
  absolute_write = 1 << 4,  // the history holds the stock that it read
  held_local_lock = 1 << 5,
  held_server_lock = 1 << 6,
  unlocked_before_commit = 1 << 7,
  snapshot_before_lock = 1 << 8,
  lock_lost = 1 << 9,  // its lock was gone by the time it released it
  lease_ran_out = 1 << 10,
  freed_anothers_lock = 1 << 11,
  starved = 1 << 12,         // waited on a pool while holding one of that pool's connections
  unguarded_read = 1 << 13,  // it read the stock with no lock held
  unsettled = 1 << 14,  // the timeout cut it off, or its answer was an unknown kind of success: it may be half done
  closed_lock_cycle = 1 << 15,  // it asked for a lock whose holder was waiting, directly or not, for one of its own
};

// Times are from the start of the run.
struct Record {
  Nanos arrived{};
  Nanos decided{};  // its last attempt had changed nothing before this, and had made every read in the history
  Nanos answered{};
  RequestId link = 0;  // a cancellation's order; a sale's place in the stack of orders that can be cancelled
  uint16_t flags = 0;
  Outcome outcome = Outcome::pending;
  uint8_t instance = 0;

  bool has(Flag flag) const { return (flags & static_cast<uint16_t>(flag)) != 0; }
  // True for exactly one caller. Only that thread writes the record from then on.
  bool try_to_start() {
    uint16_t none = 0;
    return std::atomic_ref(flags).compare_exchange_strong(none, static_cast<uint16_t>(Flag::started));
  }
  void set(Flag flag) { flags |= static_cast<uint16_t>(flag); }
  void clear(Flag flag) { flags &= static_cast<uint16_t>(~static_cast<uint16_t>(flag)); }
};
static_assert(sizeof(Record) + kMaxItems * sizeof(int32_t) <= 64);

// A finished run, as the audit reads it.
struct HistoryView {
  std::span<const Record> records;  // request n is at n - 1
  std::span<const int32_t> reads;   // for each request, the stock that it read of each item
  Counters totals = {};
  bool cut_short = false;
  bool fault_struck = false;
  std::string interference = {};  // why something other than the strategy may have decided the outcome
};

}  // namespace stockbench
