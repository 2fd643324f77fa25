#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"

namespace stockbench {

inline constexpr int64_t kMaxRequests = 100'000'000;
inline constexpr int64_t kMaxItems = 8;  // keeps a request's history within 64 bytes
inline constexpr int64_t kUnlimitedRetries = -1;
inline constexpr Nanos kNoLease{-1};
inline constexpr Nanos kWatchdogLease{-2};

enum class ItemOrder { sorted, random };
enum class First { insert, update };
enum class Write { absolute, relative };
enum class Isolation { read_uncommitted, read_committed, repeatable_read, serializable };
enum class LockScope { outside, inside };
enum class LockPool { separate, shared };
enum class Fault { none, kill_instance, pause_instance, drop_connections, restart_redis, restart_mysql };

// One value of each setting. The table in settings_table.cpp says what each means.
struct Settings {
  int64_t threads{}, requests{}, stock{}, pool{}, instances{}, quantity{}, products{}, items{}, users{}, per_user{};
  int64_t max_retries{}, slots{}, seed{};
  double rate{}, skew{}, cancel_share{}, jitter{}, stall_share{};
  Nanos pool_timeout{}, duration{}, lock_wait{}, lease{}, watchdog_timeout{}, backoff{}, rtt{}, work{}, stall{},
      timeout{};
  bool unique_key{}, orders{}, foreign_key{}, early_read{}, precheck{}, owner_check{};
  ItemOrder item_order{};
  First first{};
  Write write{};
  Isolation isolation{};
  LockScope lock_scope{};
  LockPool lock_pool{};
  Fault fault{};

  bool operator==(const Settings&) const = default;
};

// One entry of the table. Every value travels as a double: a count, a share, nanoseconds, or the number of a word.
struct Setting {
  enum class Kind { count, real, duration, choice };
  struct Word {
    std::string text;
    double value;
  };
  struct Type {
    Kind kind;
    double least = 0;
    double most = 0;
    std::vector<Word> words = {};
  };
  struct Field {
    std::function<double(const Settings&)> get;
    std::function<void(Settings&, double)> set;
  };

  std::string name;
  Field field;
  Type type;
  std::string default_text;
  std::string help;
  bool opt_in = false;                                 // only for strategies that declare it
  std::function<double(const Settings&)> derive = {};  // a default that depends on earlier entries

  std::string key() const;     // in TOML
  std::string column() const;  // in results
  std::string range() const;
  bool is_switch() const { return type.kind == Kind::choice && type.words.front().text == "off"; }
  // Throws InputError, naming the range.
  double parse(std::string_view given) const;
  std::string text(double value) const;
  const Word* word_for(double value) const;
  // Zero, where it is outside the range, stands for "not set".
  bool is_unset(double value) const { return value == 0 && type.least > 0; }
};

const std::vector<Setting>& settings_table();
// Throws InputError with the nearest name.
const Setting& setting_named(std::string_view name);

// What a strategy says about the settings.
struct SettingUse {
  std::vector<std::string> uses = {};                // opt-in settings
  std::vector<std::string> ignores = {};             // common settings that mean nothing to it
  std::map<std::string, std::string> defaults = {};  // as they would be typed

  bool includes(const Setting& setting) const;
};

using Values = std::map<std::string, double>;
using Sweeps = std::map<std::string, std::vector<double>>;

// A comma list of values. Throws InputError.
std::vector<double> parse_sweep(const Setting& setting, std::string_view list);
// For a list that could also be one number, as 1,500 or 0,5ms: how it is read, and how to write the other meaning.
// Otherwise empty.
std::string sweep_warning(const Setting& setting, std::string_view list);
// Given values over the strategy's defaults over the table's.
Settings resolve(const Values& given, const SettingUse& use);
// Throws InputError for a combination that cannot mean anything.
void check_combination(const Settings& settings, const Values& given);

}  // namespace stockbench
