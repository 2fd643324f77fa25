#pragma once

#include <string>
#include <vector>

namespace stockbench {

inline constexpr size_t kTerminalWidth = 100;

// A table for people, before it is drawn as text, Markdown or HTML.
struct Grid {
  enum class Tone { plain, good, warning, bad, faint };
  struct Entry {
    std::string text;
    Tone tone = Tone::plain;
    std::string column = {};  // the result column that it shows
  };

  std::vector<std::string> headings;
  size_t text_columns = 1;  // these come first and are aligned left; the rest are figures
  std::vector<std::vector<Entry>> rows = {};
  std::vector<std::string> spare_headings = {};  // a terminal leaves these columns out, one by one, if it lacks room

  // It does nothing if there is no such column.
  void remove_column(const std::string& heading);
  // Fits kTerminalWidth: a first entry that is too long gets a line of its own.
  std::string as_text(bool colour) const;
  std::string as_markdown() const;
};

// With a terminal's codes around it.
std::string coloured(const std::string& text, Grid::Tone tone);
// Users' text stays text: no link, image, tag or table cell can come of it.
std::string markdown_escaped(std::string_view text);

}  // namespace stockbench
