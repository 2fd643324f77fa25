#include "base/json.h"

#include <fmt/format.h>

#include <cmath>

namespace stockbench {

const Json& field(const Json& object, std::string_view key) {
  static const Json kNull;
  if (!object.is_object()) return kNull;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (name == key) return value;
  }
  return kNull;
}

std::optional<double> number_of(const Json& value) {
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

std::optional<double> number_in(const Json& object, std::string_view key) { return number_of(field(object, key)); }

std::string text_of(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_number_integer()) return fmt::to_string(value.get<int64_t>());
  if (value.is_number_float()) return fmt::to_string(value.get<double>());
  return value.is_string() ? value.get<std::string>() : dumped(value);
}

void append(Json& object, std::string_view key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(std::string(key), std::move(value));
}

std::optional<double> to_stored_precision(std::optional<double> number) {
  if (!number || !std::isfinite(*number)) return std::nullopt;
  return std::strtod(fmt::format("{:.6g}", *number).c_str(), nullptr);
}

Json measured(std::optional<double> number) { return or_null(to_stored_precision(number)); }

std::string dumped(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace stockbench
