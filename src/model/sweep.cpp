#include "model/sweep.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace stockbench {

std::vector<double> parse_sweep(const Setting& setting, std::string_view list) {
  std::vector<double> values;
  for (const std::string& given : split(list, ',')) {
    if (!values.empty() && given.size() == 3 && given[0] == '0' && to_integer(given)) {
      throw InputError("{}: a comma lists several values, so '{}' is ambiguous; write numbers without commas",
                       setting.name(), shortened(one_line(list), 40));
    }
    values.push_back(setting.parse(given));
  }
  return values;
}

std::string sweep_warning(const Setting& setting, std::string_view list) {
  const std::vector<std::string> parts = split(trimmed(list), ',');
  if (parts.size() < 2 || !to_integer(parts.front())) return "";
  const auto leading_digits = [](const std::string& part) {
    return std::min(part.find_first_not_of("0123456789"), part.size());
  };
  const auto is_group = [&](const std::string& part) { return leading_digits(part) == 3; };
  std::vector<std::string> readings;
  if (parts.front().size() <= 3 && parts.front() != "0" && std::all_of(parts.begin() + 1, parts.end(), is_group)) {
    readings.push_back(fmt::to_string(fmt::join(parts, "")));
  }
  const size_t decimals = leading_digits(parts[1]);
  const bool looks_like_fraction = parts.size() == 2 && decimals > 0 && (decimals <= 2 || parts[0] == "0");
  if (looks_like_fraction) readings.push_back(parts[0] + "." + parts[1]);
  std::erase_if(readings, [&](const std::string& reading) { return !succeeds([&] { setting.parse(reading); }); });
  if (readings.empty()) return "";
  return fmt::format("{} '{}' is read as {} values: {}. For one value, write {}", setting.name(), trimmed(list),
                     parts.size(), fmt::join(parts, " and "), fmt::join(readings, " or "));
}

}  // namespace stockbench
