#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/errors.h"
#include "base/text.h"
#include "model/setting.h"

namespace stockbench {
namespace {

std::optional<double> unit_scale(ValueType::Kind kind, const std::string& unit, double number) {
  static const std::map<std::string, double> kNanosPer = {{"us", 1e3}, {"µs", 1e3},   {"ms", 1e6},  {"s", 1e9},
                                                          {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
  if (unit.empty()) return kind != ValueType::Kind::duration || number == 0 ? std::optional(1.0) : std::nullopt;
  if (kind == ValueType::Kind::duration && kNanosPer.contains(unit)) return kNanosPer.at(unit);
  return std::nullopt;
}

std::optional<double> parse_number(ValueType::Kind kind, const std::string& given) {
  const std::string text = replaced(given, "_", "");
  double number = 0;
  const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (kind == ValueType::Kind::choice || error != std::errc()) return std::nullopt;
  const auto scale = unit_scale(kind, trimmed(unit), number);
  if (!scale || (kind == ValueType::Kind::count && number != std::floor(number))) return std::nullopt;
  return kind == ValueType::Kind::duration ? std::round(number * *scale) : number;
}

std::string number_text(ValueType::Kind kind, double value) {
  if (kind == ValueType::Kind::duration) return duration_text(Nanos(static_cast<int64_t>(value)));
  return fmt::to_string(value);
}

}  // namespace

std::string ValueType::range() const {
  const auto bound = [&](double value) {
    return kind != Kind::duration && value >= 1000 ? rounded(value) : number_text(kind, value);
  };
  std::vector<std::string> options;
  if (kind != Kind::choice) options.push_back(bound(least) + " to " + bound(most));
  for (const Word& word : words) options.push_back(word.text);
  return fmt::to_string(fmt::join(options, ", "));
}

double ValueType::parse(std::string_view name, std::string_view given) const {
  std::string spelled = replaced(canonical_name(given), " ", "-");
  if (spelled == "true") spelled = "on";
  if (spelled == "false") spelled = "off";
  const auto word = std::ranges::find(words, spelled, &Word::text);
  if (word != words.end()) return word->value;
  const auto number = parse_number(kind, lowered(trimmed(given)));
  if (number && *number >= least && *number <= most) return *number + 0.0;  // "-0" is 0

  constexpr const char* kWanted[] = {
      "a whole number:", "a number:", "a duration with its unit (us, ms, s, min, h):", "one of"};
  throw InputError("{} cannot be '{}'; it takes {} {}", name, shortened(one_line(given), 40),
                   kWanted[static_cast<size_t>(kind)], range());
}

const ValueType::Word* ValueType::word_for(double value) const {
  const auto word = std::ranges::find(words, value, &Word::value);
  return word == words.end() ? nullptr : &*word;
}

std::string ValueType::text(double value) const {
  const Word* word = word_for(value);
  return word != nullptr ? word->text : number_text(kind, value);
}

}  // namespace stockbench
