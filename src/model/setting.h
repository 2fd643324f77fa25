#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/settings.h"

namespace stockbench {

// The values that a setting takes. Every value travels as a double: a count, a share, nanoseconds, or a word's number.
struct ValueType {
  enum class Kind { count, real, duration, choice };
  struct Word {
    std::string text;
    double value;
  };

  Kind kind;
  double least = 0;
  double most = 0;
  std::vector<Word> words = {};

  // Throws InputError, with the name and the range.
  double parse(std::string_view name, std::string_view given) const;
  // As it would be typed.
  std::string text(double value) const;
  std::string range() const;
  const Word* word_for(double value) const;
  bool is_switch() const { return kind == Kind::choice && words.front().text == "off"; }
  // Zero, where it is outside the range, stands for "not set".
  bool is_unset(double value) const { return value == 0 && least > 0; }
};

// One entry of settings.def.
struct Setting {
  // Which workloads use it. A workload that takes one scope takes those before it too.
  enum class Scope {
    all,
    in_process,  // stockbench itself sends the statements: scripts and built-in strategies
    built_in,
    opt_in,  // only the strategies that list it
  };
  // Cells are ranked against each other if they have the same load, whatever their guards.
  enum class Role { load, guard };

  struct Traits {
    Scope scope = Scope::all;
    Role role = Role::load;
    bool always_shown = false;                    // above the table, even at its default
    bool only_for_load = false;                   // so `explore` does not take it
    std::string_view search_help = {};            // if `explore` has another default
    double (*derive)(const Settings&) = nullptr;  // a default that depends on earlier settings
    std::optional<SettingId> same_as = {};        // the earlier setting whose value is its default
  };

  SettingId id;
  std::string key;  // in TOML: per_user
  ValueType type;
  std::string default_text;
  std::string help;
  Traits traits;
  double (*get)(const Settings&);
  void (*set)(Settings&, double);

  std::string name() const;    // as a flag: per-user
  std::string column() const;  // in results: pool_timeout_ms
  double parse(std::string_view given) const;
  // The default that the table gives, when the earlier settings are these.
  double default_value(const Settings& earlier) const;
};

// In the order of SettingId.
const std::vector<Setting>& settings_table();
inline const Setting& setting_of(SettingId id) { return settings_table()[static_cast<size_t>(id)]; }
// For a name that a user typed. Throws InputError with the nearest name.
const Setting& setting_named(std::string_view name);
// One of the values, as it would be typed.
std::string typed_value(const Settings& settings, SettingId id);

// What a workload says about the settings.
struct SettingUse {
  std::vector<SettingId> uses = {};                // opt-in settings
  std::vector<SettingId> ignores = {};             // settings within its scope that mean nothing to it
  std::map<SettingId, std::string> defaults = {};  // as they would be typed
  Setting::Scope scope = Setting::Scope::built_in;

  bool includes(SettingId id) const;
};

using Values = std::map<SettingId, double>;

// Given values over the workload's defaults over the table's.
Settings resolve(const Values& given, const SettingUse& use);
bool has_auto_rate(const Values& given, const SettingUse& use);
// These throw InputError for a combination that cannot mean anything.
void require_known_requests(std::string_view who_needs_them, const Settings& settings);
void require_orders_for_user_limit(const Settings& settings);
void check_combination(const Settings& settings, const Values& given);

}  // namespace stockbench
