#include "model/settings.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/errors.h"
#include "base/suggestion.h"
#include "base/text.h"

namespace stockbench {
namespace {

std::optional<double> unit_scale(Setting::Kind kind, const std::string& unit, double number) {
  static const std::map<std::string, double> kNanosPer = {{"us", 1e3}, {"µs", 1e3},   {"ms", 1e6},  {"s", 1e9},
                                                          {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
  if (unit.empty()) return kind != Setting::Kind::duration || number == 0 ? std::optional(1.0) : std::nullopt;
  if (kind == Setting::Kind::duration && kNanosPer.contains(unit)) return kNanosPer.at(unit);
  return std::nullopt;
}

std::optional<double> parse_number(Setting::Kind kind, const std::string& given) {
  const std::string text = replaced(given, "_", "");
  double number = 0;
  const auto [unit, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (kind == Setting::Kind::choice || error != std::errc()) return std::nullopt;
  const auto scale = unit_scale(kind, trimmed(unit), number);
  if (!scale || (kind == Setting::Kind::count && number != std::floor(number))) return std::nullopt;
  return kind == Setting::Kind::duration ? std::round(number * *scale) : number;
}

std::string number_text(Setting::Kind kind, double value) {
  if (kind == Setting::Kind::duration) return duration_text(Nanos(static_cast<int64_t>(value)));
  return fmt::to_string(value);
}

void refuse_if(bool meaningless, std::string_view why) {
  if (meaningless) throw InputError("{}", why);
}

}  // namespace

std::string Setting::key() const { return replaced(name, "-", "_"); }

std::string Setting::column() const { return key() + (type.kind == Kind::duration ? "_ms" : ""); }

std::string Setting::range() const {
  const auto bound = [&](double value) {
    return type.kind != Kind::duration && value >= 1000 ? rounded(value) : number_text(type.kind, value);
  };
  std::vector<std::string> options;
  if (type.kind != Kind::choice) options.push_back(bound(type.least) + " to " + bound(type.most));
  for (const Word& word : type.words) options.push_back(word.text);
  return fmt::to_string(fmt::join(options, ", "));
}

double Setting::parse(std::string_view given) const {
  std::string spelled = replaced(canonical_name(given), " ", "-");
  if (spelled == "true") spelled = "on";
  if (spelled == "false") spelled = "off";
  const auto word = std::ranges::find(type.words, spelled, &Word::text);
  if (word != type.words.end()) return word->value;
  const auto number = parse_number(type.kind, lowered(trimmed(given)));
  if (number && *number >= type.least && *number <= type.most) return *number + 0.0;  // "-0" is 0

  constexpr const char* kWanted[] = {
      "a whole number:", "a number:", "a duration with its unit (us, ms, s, min, h):", "one of"};
  throw InputError("{} cannot be '{}'; it takes {} {}", name, shortened(one_line(given), 40),
                   kWanted[static_cast<size_t>(type.kind)], range());
}

const Setting::Word* Setting::word_for(double value) const {
  const auto word = std::ranges::find(type.words, value, &Word::value);
  return word == type.words.end() ? nullptr : &*word;
}

std::string Setting::text(double value) const {
  const Word* word = word_for(value);
  return word != nullptr ? word->text : number_text(type.kind, value);
}

const Setting& setting_named(std::string_view name) {
  const auto found = std::ranges::find(settings_table(), canonical_name(name), &Setting::name);
  if (found != settings_table().end()) return *found;
  std::vector<std::string> names;
  for (const Setting& setting : settings_table()) names.push_back(setting.name);
  throw InputError("{}", unknown_name("setting", name, names));
}

bool SettingUse::includes(const Setting& setting) const {
  const std::vector<std::string>& exceptions = setting.opt_in ? uses : ignores;
  return (std::ranges::find(exceptions, setting.name) != exceptions.end()) == setting.opt_in;
}

std::vector<double> parse_sweep(const Setting& setting, std::string_view list) {
  std::vector<double> values;
  for (const std::string& given : split(list, ',')) {
    if (!values.empty() && given.size() == 3 && given[0] == '0' && to_integer(given)) {
      throw InputError("{}: a comma lists several values, so '{}' is ambiguous; write numbers without commas",
                       setting.name, shortened(one_line(list), 40));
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
  if (parts.size() == 2 && leading_digits(parts[1]) > 0) readings.push_back(parts[0] + "." + parts[1]);
  std::erase_if(readings, [&](const std::string& reading) { return !succeeds([&] { setting.parse(reading); }); });
  if (readings.empty()) return "";
  return fmt::format("{} '{}' is read as {} values: {}. For one value, write {}", setting.name, trimmed(list),
                     parts.size(), fmt::join(parts, " and "), fmt::join(readings, " or "));
}

Settings resolve(const Values& given, const SettingUse& use) {
  Settings settings;
  for (const Setting& setting : settings_table()) {
    if (given.contains(setting.name) && use.includes(setting)) {
      setting.field.set(settings, given.at(setting.name));
    } else if (use.defaults.contains(setting.name)) {
      setting.field.set(settings, setting.parse(use.defaults.at(setting.name)));
    } else {
      setting.field.set(settings, setting.derive ? setting.derive(settings) : setting.parse(setting.default_text));
    }
  }
  return settings;
}

void check_combination(const Settings& settings, const Values& given) {
  const bool timed = settings.duration > 0s;
  refuse_if(timed && given.contains("requests"), "give duration or requests, not both");
  refuse_if(timed && !given.contains("stock"), "duration needs stock: with no count of requests it has no default");
  refuse_if(timed && settings.rate == 0 && settings.users > 0,
            "users with duration needs a rate, or the requests cannot be shared out among them");
  refuse_if(settings.rate * in_seconds(settings.duration) > 0.99 * kMaxRequests,
            "rate times duration is past the limit of 100,000,000 requests");
  const double planned = timed || settings.rate == 0 ? in_seconds(settings.duration)
                                                     : static_cast<double>(settings.requests) / settings.rate;
  if (planned >= in_seconds(settings.timeout)) {
    throw InputError("the run would last {} s, but timeout is {}; raise it", rounded(planned),
                     duration_text(settings.timeout));
  }
  refuse_if(settings.instances > settings.threads, "instances cannot be more than threads: each needs a buyer");
  refuse_if(settings.items > settings.products, "items cannot be more than products: an order's items all differ");
  refuse_if(settings.foreign_key && !settings.orders, "foreign-key needs orders: the key is on the order row");
  refuse_if(settings.per_user > 0 && !settings.orders, "per-user needs orders: the limit is checked by counting them");
  refuse_if(settings.unique_key && settings.per_user == 0, "unique-key needs per-user: it enforces that limit");
  refuse_if(settings.stall > 0s && settings.stall_share == 0 && !given.contains("stall-share"),
            "stall needs stall-share, the share of requests that stall");
}

}  // namespace stockbench
