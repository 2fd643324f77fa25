#include "model/setting.h"

#include <algorithm>

#include "base/errors.h"
#include "base/suggestion.h"
#include "base/text.h"

namespace stockbench {
namespace {

void refuse_if(bool meaningless, std::string_view why) {
  if (meaningless) throw InputError("{}", why);
}

}  // namespace

double Setting::parse(std::string_view given) const {
  constexpr std::string_view kPerSecond = "/s";
  if (id == SettingId::rate && given.ends_with(kPerSecond)) given.remove_suffix(kPerSecond.size());
  return type.parse(name(), given);
}

std::string Setting::name() const { return replaced(key, "_", "-"); }

std::string Setting::column() const { return key + (type.kind == ValueType::Kind::duration ? "_ms" : ""); }

double Setting::default_value(const Settings& earlier) const {
  if (traits.same_as) return setting_of(*traits.same_as).get(earlier);
  return traits.derive != nullptr ? traits.derive(earlier) : parse(default_text);
}

const Setting& setting_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Setting& setting : settings_table()) {
    if (setting.name() == canonical_name(name)) return setting;
    names.push_back(setting.name());
  }
  throw InputError("{}", unknown_name("setting", name, names));
}

std::string typed_value(const Settings& settings, SettingId id) {
  const Setting& setting = setting_of(id);
  return setting.type.text(setting.get(settings));
}

bool SettingUse::includes(SettingId id) const {
  if (std::ranges::contains(uses, id)) return true;
  return setting_of(id).traits.scope <= scope && !std::ranges::contains(ignores, id);
}

Settings resolve(const Values& given, const SettingUse& use) {
  Settings settings;
  for (const Setting& setting : settings_table()) {
    if (given.contains(setting.id) && use.includes(setting.id)) {
      setting.set(settings, given.at(setting.id));
    } else if (use.defaults.contains(setting.id)) {
      setting.set(settings, setting.parse(use.defaults.at(setting.id)));
    } else {
      setting.set(settings, setting.default_value(settings));
    }
  }
  return settings;
}

bool has_auto_rate(const Values& given, const SettingUse& use) { return resolve(given, use).rate == kAutoRate; }

void require_known_requests(std::string_view who_needs_them, const Settings& settings) {
  if (!settings.is_open_ended()) return;
  throw InputError("{} needs to know the requests before the race; give requests, or a rate with duration",
                   who_needs_them);
}

void require_orders_for_user_limit(const Settings& settings) {
  refuse_if(settings.per_user > 0 && !settings.orders, "per-user needs orders: the limit is checked by counting them");
}

void check_combination(const Settings& settings, const Values& given) {
  const bool timed = settings.duration > 0s;
  refuse_if(timed && given.contains(SettingId::requests), "give duration or requests, not both");
  refuse_if(timed && !given.contains(SettingId::stock),
            "duration needs stock: with no count of requests it has no default");
  refuse_if(timed && settings.rate == 0 && settings.users > 0,
            "users with duration needs a rate, or the requests cannot be divided among the users");
  refuse_if(settings.ramp > 0s && settings.rate == 0, "ramp needs rate: the arrivals rise to that rate");
  refuse_if(timed && settings.ramp > settings.duration,
            "ramp cannot be longer than duration, which includes it: the rate would never be reached");
  if (!timed && static_cast<double>(settings.requests) < settings.arrivals_within(in_seconds(settings.ramp))) {
    throw InputError(
        "the {} would end during the ramp, so the rate would never be reached; give a duration, or more requests",
        counted(settings.requests, "request"));
  }
  refuse_if(settings.arrivals_within(in_seconds(settings.duration)) > 0.99 * kMaxRequests,
            "rate times duration is past the limit of 100,000,000 requests");
  const double planned = timed || settings.rate == 0
                             ? in_seconds(settings.duration)
                             : settings.seconds_for_arrivals(static_cast<double>(settings.requests));
  if (planned >= in_seconds(settings.timeout)) {
    throw InputError("the run would last {} s, but timeout is {}; raise it", rounded(planned),
                     duration_text(settings.timeout));
  }
  refuse_if(settings.instances > settings.threads, "instances cannot be more than threads: each needs a buyer");
  refuse_if(settings.items > settings.products, "items cannot be more than products: an order's items all differ");
  refuse_if(settings.foreign_key && !settings.orders, "foreign-key needs orders: the key is on the order row");
  refuse_if(settings.unique_key && settings.per_user == 0, "unique-key needs per-user: it enforces that limit");
  refuse_if(settings.stall > 0s && settings.stall_share == 0 && !given.contains(SettingId::stall_share),
            "stall needs stall-share, the share of requests that stall");
}

}  // namespace stockbench
