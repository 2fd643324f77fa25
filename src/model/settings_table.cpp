#include <algorithm>
#include <type_traits>

#include "model/setting.h"

namespace stockbench {
namespace {

using Words = std::vector<ValueType::Word>;

template <class T>
double as_value(T member) {
  if constexpr (std::is_same_v<T, Nanos>) {
    return in_nanos(member);
  } else {
    return static_cast<double>(member);
  }
}

template <class T>
T from_value(double value) {
  if constexpr (std::is_same_v<T, double>) {
    return value;
  } else {
    return static_cast<T>(static_cast<int64_t>(value));
  }
}

ValueType whole(double least, double most, Words words = {}) {
  return {ValueType::Kind::count, least, most, std::move(words)};
}

ValueType real(double least, double most, Words words = {}) {
  return {ValueType::Kind::real, least, most, std::move(words)};
}

ValueType lasting(Nanos least, Nanos most, Words words = {}) {
  return {ValueType::Kind::duration, as_value(least), as_value(most), std::move(words)};
}

template <class Names = std::initializer_list<const char*>>
ValueType one_of(const Names& names) {
  ValueType type{ValueType::Kind::choice};
  for (const auto& name : names) type.words.push_back({name, static_cast<double>(type.words.size())});
  return type;
}

double default_requests(const Settings& settings) {
  return settings.duration > 0s ? 0 : static_cast<double>(std::max<int64_t>(1000, settings.threads));
}

double default_stock(const Settings& settings) {
  const int64_t half = settings.requests * settings.quantity * settings.items / settings.products / 2;
  return std::min(static_cast<double>(std::max(half, settings.quantity)), kMaxStock);
}

std::vector<Setting> make_table() {
  using Scope = Setting::Scope;
  using Role = Setting::Role;
  const ValueType toggle = one_of({"off", "on"});
  const Words none = {{"none", 0}};
  std::vector<Setting> table;
#define SETTING(member_type, name, values, default_text, help, ...)                  \
  table.push_back({SettingId::name,                                                  \
                   #name,                                                            \
                   values,                                                           \
                   default_text,                                                     \
                   help,                                                             \
                   {__VA_ARGS__},                                                    \
                   [](const Settings& settings) { return as_value(settings.name); }, \
                   [](Settings& settings, double value) { settings.name = from_value<member_type>(value); }});
#include "model/settings.def"
#undef SETTING
  return table;
}

}  // namespace

const std::vector<Setting>& settings_table() {
  static const std::vector<Setting> kTable = make_table();
  return kTable;
}

}  // namespace stockbench
