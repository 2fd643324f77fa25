#include "output/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.h"

namespace stockbench {
namespace {

std::string toned(const Grid::Entry& entry, bool colour) {
  return colour ? coloured(one_line(entry.text), entry.tone) : one_line(entry.text);
}

}  // namespace

void Grid::remove_column(const std::string& heading) {
  const auto column = std::ranges::find(headings, heading) - headings.begin();
  if (column == std::ssize(headings)) return;
  if (std::cmp_less(column, text_columns)) --text_columns;
  headings.erase(headings.begin() + column);
  for (std::vector<Entry>& row : rows) row.erase(row.begin() + column);
}

std::string coloured(const std::string& text, Grid::Tone tone) {
  constexpr const char* kCodes[] = {"", "32", "33", "1;31", "2"};
  return tone == Grid::Tone::plain ? text : fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(tone)], text);
}

std::string Grid::as_text(bool colour) const {
  std::vector<std::vector<Entry>> lines(1);
  for (const std::string& heading : headings) lines[0].push_back({heading, Tone::faint});
  lines.insert(lines.end(), rows.begin(), rows.end());
  std::vector<size_t> widths(headings.size());
  for (const auto& line : lines) {
    for (size_t at = 0; at < line.size(); ++at)
      widths[at] = std::max(widths[at], display_width(one_line(line[at].text)));
  }
  const size_t figures = std::accumulate(widths.begin() + 1, widths.end(), size_t{0});
  constexpr size_t kRoomForName = 30;
  const bool lacks_room = std::min(widths[0], kRoomForName) + figures + widths.size() - 1 > kTerminalWidth;
  if (lacks_room && !spare_headings.empty()) {
    Grid narrower = *this;
    narrower.remove_column(spare_headings.front());
    narrower.spare_headings.erase(narrower.spare_headings.begin());
    return narrower.as_text(colour);
  }
  const size_t gap = widths[0] + figures + 2 * (widths.size() - 1) <= kTerminalWidth ? 2 : 1;
  widths[0] = std::min(widths[0], kTerminalWidth - std::min(figures + gap * (widths.size() - 1), kTerminalWidth - 4));

  std::string text;
  for (std::vector<Entry>& line : lines) {
    if (display_width(one_line(line[0].text)) > widths[0]) {
      text += shortened(one_line(std::exchange(line[0].text, "")), kTerminalWidth) + "\n";
    }
    for (size_t at = 0; at < line.size(); ++at) {
      const std::string padding(widths[at] - display_width(one_line(line[at].text)), ' ');
      text.append(at > 0 ? gap : 0, ' ');
      text += at < text_columns ? toned(line[at], colour) + padding : padding + toned(line[at], colour);
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string Grid::as_markdown() const {
  std::string text = fmt::format("| {} |\n|", fmt::join(headings, " | "));
  for (size_t at = 0; at < headings.size(); ++at) text += at < text_columns ? "---|" : "--:|";
  for (const auto& row : rows) {
    text += "\n|";
    for (const Entry& entry : row)
      text += fmt::format(" {0}{1}{0} |", entry.tone == Tone::bad ? "**" : "", markdown_escaped(entry.text));
  }
  return text + "\n";
}

std::string markdown_escaped(std::string_view text) {
  std::string escaped;
  const std::string line = one_line(text);
  for (size_t at = 0; at < line.size(); ++at) {
    const bool inside_word = at > 0 && std::isalnum(line[at - 1] & 0xff) != 0 && std::isalnum(line[at + 1] & 0xff) != 0;
    if (line[at] == '<' || line[at] == '>' || line[at] == '&') {
      escaped += xml_escaped(line.substr(at, 1));
      continue;
    }
    if (std::string_view("\\`*[]|~#@$").contains(line[at]) || (line[at] == '_' && !inside_word)) escaped += '\\';
    escaped += line[at];
  }
  return escaped;
}

}  // namespace stockbench
