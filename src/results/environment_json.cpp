#include "results/environment_json.h"

#include <set>

namespace stockbench {
namespace {

constexpr std::string_view kProbesKey = "probes";

// The stored name of each plain member, in the stored order. The server's variables follow under their own names.
template <class AnyEnvironment, class Visit>
void for_each_member(AnyEnvironment& environment, Visit visit) {
  visit("stockbench_version", environment.stockbench_version);
  visit("build_type", environment.build_type);
  visit("started_at", environment.started_at);
  visit("command", environment.command);
  visit("system", environment.system);
  visit("processor", environment.processor);
  visit("cores", environment.cores);
  visit("cpu_limit", environment.cpu_limit);
  visit("scheduling_policy", environment.scheduling_policy);
  visit("server", environment.server);
  visit("server_version", environment.server_version);
  visit("server_is_private", environment.server_is_private);
  visit("transport", environment.transport);
  visit("mysqld_options", environment.mysqld_options);
  visit("redis_server", environment.redis_server);
  visit("redis_version", environment.redis_version);
  visit("proxy", environment.proxy);
  visit("ended_early", environment.ended_early);
}

template <class AnyProbe, class Visit>
void for_each_time(AnyProbe& probe, Visit visit) {
  visit("round_trip_ms", probe.round_trip_ms);
  visit("commit_ms", probe.commit_ms);
  visit("cpu_ms", probe.cpu_ms);
}

void read_member(const Json& stored, std::string& member) { member = text_of(stored); }
void read_member(const Json& stored, bool& member) { member = stored == true; }
void read_member(const Json& stored, std::optional<double>& member) { member = number_of(stored); }

void read_member(const Json& stored, int64_t& member) {
  if (stored.is_number_integer()) member = stored.get<int64_t>();
}

void read_member(const Json& stored, std::optional<std::string>& member) {
  if (!stored.is_null()) member = text_of(stored);
}

Json members_json(const Environment& environment) {
  Json object = Json::object();
  for_each_member(environment, [&](std::string_view key, const auto& member) { append(object, key, or_null(member)); });
  for (const auto& [name, value] : environment.server_variables) append(object, name, value);
  return object;
}

}  // namespace

Json environment_json(const Environment& environment) {
  Json probes = Json::array();
  for (const Probe& probe : environment.probes) {
    Json& times = probes.emplace_back(Json::object());
    for_each_time(probe, [&](std::string_view key, std::optional<double> time) { append(times, key, measured(time)); });
  }
  Json object = members_json(environment);
  append(object, kProbesKey, std::move(probes));
  return object;
}

Environment read_environment(const Json& stored) {
  Environment environment;
  std::set<std::string_view> known_keys = {kProbesKey};
  for_each_member(environment, [&](std::string_view key, auto& member) {
    read_member(field(stored, key), member);
    known_keys.insert(key);
  });
  for (const auto& member : stored.items()) {
    if (!known_keys.contains(member.key())) environment.server_variables[member.key()] = text_of(member.value());
  }
  for (const Json& times : field(stored, kProbesKey)) {
    Probe& probe = environment.probes.emplace_back();
    for_each_time(probe, [&](std::string_view key, std::optional<double>& time) { time = number_in(times, key); });
  }
  return environment;
}

std::vector<std::pair<std::string, std::string>> describe(const Environment& environment) {
  Environment without_command = environment;
  without_command.command.clear();
  const Json members = members_json(without_command);
  std::vector<std::pair<std::string, std::string>> lines;
  for (const auto& member : members.items()) {
    std::string value = text_of(member.value());
    if (!value.empty()) lines.emplace_back(member.key(), std::move(value));
  }
  return lines;
}

}  // namespace stockbench
