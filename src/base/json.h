#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace stockbench {

using Json = nlohmann::ordered_json;

// Null where the object lacks the key: an older result, or something that was not measured.
const Json& field(const Json& object, std::string_view key);
std::optional<double> number_of(const Json& value);
std::optional<double> number_in(const Json& object, std::string_view key);
// Any scalar as plain text; empty for null.
std::string text_of(const Json& value);
inline std::string text_in(const Json& object, std::string_view key) { return text_of(field(object, key)); }
// Adds a key that the object does not have yet, without ordered_json's search for it.
void append(Json& object, std::string_view key, Json value);
// Six significant digits, which is all that a result stores of a measurement. Nothing if it is not finite.
std::optional<double> to_stored_precision(std::optional<double> number);
// In the stored precision, or null.
Json measured(std::optional<double> number);
std::string dumped(const Json& value, int indent = -1);

template <class Value>
Json or_null(const Value& value) {
  return value;
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace stockbench
