#include "results/machine.h"

#include <fmt/format.h>

#include <set>

#include "results/statistics.h"

namespace stockbench {
namespace {

// Probes are short, so on one machine their medians wander by this much.
constexpr double kProbeNoise = 1.1;

std::vector<double> probe_values(const Json& environment, std::string_view probe) {
  std::vector<double> values;
  for (const Json& round : field(environment, "probes")) {
    if (const auto value = number_in(round, probe); value > 0) values.push_back(*value);
  }
  return values;
}

}  // namespace

// A neighbour that takes a core delays a few requests by whole time slices, so tails grow more than averages do.
double MachineChange::excuse(bool for_speed) const { return for_speed ? slowdown : slowdown * slowdown; }

std::optional<MachineChange> machine_change(const Json& base_environment, const Json& new_environment) {
  const std::pair<const char*, const char*> probes[] = {
      {"round_trip_ms", "a round trip"}, {"commit_ms", "a durable commit"}, {"cpu_ms", "arithmetic"}};
  std::optional<MachineChange> change;
  std::vector<std::string> slower;
  for (const auto& [probe, job] : probes) {
    std::vector<double> base = probe_values(base_environment, probe);
    const std::vector<double> now = probe_values(new_environment, probe);
    if (base.empty() || now.empty()) continue;
    if (!change) change.emplace();
    const double ratio = median(now) / median(base);
    for (double& value : base) value *= kProbeNoise;
    if (p_value_of_being_higher(base, now) > 0.05) continue;
    change->slowdown = std::max(change->slowdown, ratio);
    slower.push_back(fmt::format("{} took {:.2f} times as long", job, ratio));
  }
  if (change) change->description = fmt::format("The machine itself was slower: {}.", fmt::join(slower, "; "));
  return change;
}

std::vector<std::string> environment_differences(const Json& base, const Json& now) {
  std::set<std::string> names;
  for (const Json* side : {&base, &now}) {
    for (const auto& member : side->items()) names.insert(member.key());
  }
  for (const char* always_differs : {"started_at", "command", "probes"}) names.erase(always_differs);
  const auto shown = [](const std::string& text) { return text.empty() ? "none" : text; };
  std::vector<std::string> differences;
  for (const std::string& name : names) {
    if (field(base, name) == field(now, name)) continue;
    differences.push_back(fmt::format("{}: {}, now {}", name, shown(text_in(base, name)), shown(text_in(now, name))));
  }
  return differences;
}

}  // namespace stockbench
