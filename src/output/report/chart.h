#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace stockbench {

// One definition serves the page, the SVG file and the PNG file.
struct Chart {
  std::string name;  // of its files
  int height = 0;    // in pixels; all charts are kChartWidth wide
  std::string script;
  std::string svg = {};  // once drawn
};

inline constexpr int kChartWidth = 1040;

// Throws EnvironmentError if it is not installed.
fs::path require_gnuplot();
// Writes NAME.svg and NAME.png for each, and fills in `svg`. Throws EnvironmentError.
void draw_charts(const std::vector<Chart*>& charts, const fs::path& folder);

// A gnuplot string in which no character of the text is syntax.
std::string gnuplot_string(std::string_view text);

}  // namespace stockbench
