#pragma once

#include <array>
#include <cstdint>

#include "base/clock.h"
#include "model/fault_id.h"

namespace stockbench {

inline constexpr int64_t kMaxRequests = 100'000'000;
inline constexpr double kMaxStock = 1e9;
inline constexpr double kMaxRate = 1e7;
inline constexpr double kAutoRate = -1;
inline constexpr int64_t kMaxItems = 8;  // keeps a request's history within 64 bytes
inline constexpr uint8_t kMaxInstances = 64;
inline constexpr int64_t kUnlimitedRetries = -1;
inline constexpr Nanos kNoLease{-1};
inline constexpr Nanos kWatchdogLease{-2};

// Each is in the order of its words in settings.def.
enum class ItemOrder { sorted, random };
enum class First { insert, update };
enum class Write { absolute, relative };
enum class Isolation { read_uncommitted, read_committed, repeatable_read, serializable };
enum class LockScope { outside, inside };
enum class LockPool { separate, shared };

enum class SettingId : uint8_t {
#define SETTING(type, name, ...) name,
#include "model/settings.def"
#undef SETTING
};

inline constexpr std::array kSettingIds = {
#define SETTING(type, name, ...) SettingId::name,
#include "model/settings.def"
#undef SETTING
};

// One value of each setting.
struct Settings {
#define SETTING(type, name, ...) type name{};
#include "model/settings.def"
#undef SETTING

  // Each thread asks again as soon as it is answered, until the time is over.
  bool is_open_ended() const { return duration > 0s && rate == 0; }
  // In an open loop: how many requests arrive on average in the first `seconds`, and the inverse of that.
  double arrivals_within(double seconds) const;
  double seconds_for_arrivals(double count) const;
  // Buyer thread t belongs to instance t modulo the number of instances.
  int64_t threads_of(size_t instance) const {
    return (threads - static_cast<int64_t>(instance) + instances - 1) / instances;
  }
  // The other threads are numbered after the buyers'.
  size_t background_thread(size_t instance) const { return static_cast<size_t>(threads) + instance; }
  size_t resender_thread(size_t buyer) const { return static_cast<size_t>(threads + instances) + buyer; }

  bool operator==(const Settings&) const = default;
};

}  // namespace stockbench
