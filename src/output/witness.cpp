#include "output/witness.h"

namespace stockbench {
namespace {

constexpr std::array<const char*, 5> kEventNames = {"step", "blocked", "resumed", "answer", "expiry"};

std::string caption(const ScheduleEvent& event) {
  const std::string text = one_line(event.text);
  const std::string result = event.result.text.empty() ? "" : " -> " + one_line(event.result.text);
  switch (event.kind) {
    case ScheduleEvent::Kind::blocked:
      return text + " ... blocked";
    case ScheduleEvent::Kind::resumed:
      return event.result.is_deadlock_victim ? "... " + event.result.text : "... goes on" + result;
    case ScheduleEvent::Kind::answer:
      return "=> " + text;
    case ScheduleEvent::Kind::expiry:
      return "(" + text + ")";
    default:
      return text + result;
  }
}

// A column for each buyer; time runs down.
std::string columns(const Witness& witness, int64_t buyers) {
  const size_t width = kTerminalWidth / static_cast<size_t>(buyers);
  std::string text;
  for (int64_t buyer = 1; buyer <= buyers; ++buyer)
    text += fmt::format("{:<{}}", fmt::format("buyer {}", buyer), width);
  text = "\n" + trimmed(text) + "\n" + std::string(width * static_cast<size_t>(buyers), '-') + "\n";
  for (const ScheduleEvent& event : witness.schedule.events) {
    for (const std::string& line : split(wrapped(caption(event), width - 2, "  "), '\n')) {
      text += std::string(width * event.buyer, ' ') + line + "\n";
    }
  }
  text += "\n";
  for (const Finding& finding : witness.schedule.audit.findings) text += wrapped(finding.text, kTerminalWidth) + "\n";
  return text;
}

std::string bounds(const Exploration& exploration) {
  const Settings& settings = exploration.searches.front();
  std::vector<int64_t> stocks;
  std::string more = settings.users < settings.requests ? ", from " + counted(settings.users, "user") : "";
  if (settings.products > 1 || settings.cancel_share > 0) more += fmt::format(", seed {}", settings.seed);
  for (const Settings& search : exploration.searches) {
    if (search.users == settings.users) {
      stocks.push_back(search.stock);
    } else {
      more += fmt::format(", then {} from one user", counted(search.requests, "request"));
    }
  }
  return fmt::format(
      "{} making {} on {}, with stock {}{}; at most one retry and {} in a schedule; no crash, and no wait "
      "timing out while anybody can move",
      counted(settings.threads, "buyer"), counted(settings.requests, "request"),
      counted(settings.instances, "instance"), fmt::join(stocks, " and "), more,
      settings.lease == kWatchdogLease ? "no lease expiry (a watchdog)" : "one lease expiry");
}

Json steps_of(const std::optional<Witness>& witness) {
  Json steps = Json::array();
  if (!witness) return steps;
  for (const ScheduleEvent& event : witness->schedule.events) {
    steps.push_back({{"buyer", event.buyer + 1},
                     {"event", kEventNames[static_cast<size_t>(event.kind)]},
                     {"step", event.text},
                     {"result", event.result.text.empty() ? Json() : Json(event.result.text)}});
  }
  return steps;
}

}  // namespace

std::string exploration_text(const Exploration& exploration, const Environment& environment) {
  const auto paragraph = [](const std::string& text) { return wrapped(one_line(text), kTerminalWidth) + "\n"; };
  const std::string schedules = counted(exploration.schedules, "schedule");
  const std::string tally = exploration.witness
                                ? fmt::format("{} of {} broke", with_commas(exploration.broken), schedules)
                            : exploration.cut_short.empty() ? fmt::format("all {} held", schedules)
                                                            : fmt::format("the first {} held", schedules);
  std::string text = paragraph(fmt::format(
      "{} on {} is {}: {}{}.", exploration.workload, environment.server_and_version(), name_of(exploration.verdict()),
      tally, exploration.deadlocks > 0 ? fmt::format("; {} had a deadlock", with_commas(exploration.deadlocks)) : ""));
  if (!exploration.cut_short.empty()) text += paragraph("The search is not complete. " + exploration.cut_short);
  text += paragraph("Bounds: " + bounds(exploration) + ".");
  const int64_t buyers = exploration.searches.front().threads;
  if (const auto& witness = exploration.witness) {
    text += fmt::format("\nThe shortest schedule that breaks, with stock {}:\n{}", witness->settings.stock,
                        columns(*witness, buyers));
  }
  if (const auto& witness = exploration.deadlock_witness;
      witness && (!exploration.witness || exploration.witness->schedule.deadlocks == 0)) {
    text += fmt::format("\nThe shortest schedule with a deadlock, with stock {}:\n{}", witness->settings.stock,
                        columns(*witness, buyers));
  }
  return text;
}

Json exploration_json(const Exploration& exploration, const Environment& environment) {
  Json findings = Json::array();
  if (exploration.witness) {
    for (const Finding& finding : exploration.witness->schedule.audit.findings)
      findings.push_back({{"kind", name_of(finding.kind)}, {"text", finding.text}});
  }
  if (!exploration.cut_short.empty()) findings.push_back({{"kind", "incomplete"}, {"text", exploration.cut_short}});
  return {{"strategy", exploration.workload},
          {"server", environment.server_and_version()},
          {"verdict", name_of(exploration.verdict())},
          {"schedules", exploration.schedules},
          {"broken", exploration.broken},
          {"complete", exploration.cut_short.empty()},
          {"deadlocks", exploration.deadlocks},
          {"bounds", bounds(exploration)},
          {"findings", findings},
          {"witness_stock", exploration.witness ? Json(exploration.witness->settings.stock) : Json()},
          {"witness", steps_of(exploration.witness)},
          {"deadlock_witness", steps_of(exploration.deadlock_witness)}};
}

}  // namespace stockbench
