#include "output/witness.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"

namespace stockbench {
namespace {

constexpr size_t kIndentPerBuyer = 8;
constexpr size_t kMostIndent = 5 * kIndentPerBuyer;
constexpr size_t kLongestCaption = 600;

// A script's long statement keeps the line breaks and indents of its source.
std::string without_extra_spaces(std::string_view text) {
  std::vector<std::string> words = split(one_line(text), ' ');
  std::erase(words, "");
  return fmt::to_string(fmt::join(words, " "));
}

std::string caption(const ScheduleEvent& event) {
  const std::string text = shortened(without_extra_spaces(event.text), kLongestCaption);
  const std::string result = event.result.empty() ? "" : " -> " + shortened(one_line(event.result), kLongestCaption);
  switch (event.kind) {
    case ScheduleEvent::Kind::step:
      return text + result;
    case ScheduleEvent::Kind::blocked:
      return text + " ... blocked";
    case ScheduleEvent::Kind::resumed:
      return event.is_deadlock_victim ? "... " + event.result : "... goes on" + result;
    case ScheduleEvent::Kind::response:
      return "status " + text;
    case ScheduleEvent::Kind::answer:
      return "=> " + text;
    default:
      return "(" + text + ")";
  }
}

}  // namespace

std::string title_of(const Witness& witness) {
  return fmt::format("A schedule that breaks, with {}:", witness.conditions);
}

std::vector<WitnessTurn> turns_of(const Witness& witness) {
  std::vector<WitnessTurn> turns;
  std::map<size_t, std::string> open_requests;  // by buyer
  for (const ScheduleEvent& event : witness.events) {
    const bool follows_own_event = !turns.empty() && turns.back().actor == event.buyer;
    if (!follows_own_event)
      turns.push_back({event.buyer, event.is_background ? "background" : fmt::format("buyer {}", event.buyer + 1)});
    std::vector<WitnessTurn::Line>& lines = turns.back().lines;
    const bool is_open = std::exchange(open_requests[event.buyer], event.request) == event.request;
    if (!event.request.empty() && !(is_open && follows_own_event))
      lines.push_back({one_line(event.request) + (is_open ? ", continued" : "")});
    lines.push_back({caption(event), !event.request.empty()});
    if (event.kind == ScheduleEvent::Kind::response) open_requests.erase(event.buyer);
  }
  return turns;
}

std::vector<std::string> witness_lines(const Witness& witness, size_t width) {
  const bool has_background = std::ranges::any_of(witness.events, &ScheduleEvent::is_background);
  const size_t name_width = std::string_view(has_background ? "background" : "buyer 1").size();
  std::vector<std::string> lines;
  for (const WitnessTurn& turn : turns_of(witness)) {
    std::string label =
        fmt::format("{:{}}", turn.name, name_width + 2 + std::min(kIndentPerBuyer * turn.actor, kMostIndent));
    for (const WitnessTurn::Line& line : turn.lines) {
      const std::string indent = line.is_inside_request ? "  " : "";
      for (const std::string& part : split(wrapped(line.text, width - label.size() - indent.size(), "  "), '\n')) {
        lines.push_back(fmt::format("{}{}{}", label, indent, part));
        label.assign(label.size(), ' ');
      }
    }
  }
  return lines;
}

}  // namespace stockbench
