#pragma once

#include <deque>
#include <variant>

#include "output/grid.h"
#include "output/report/chart.h"

namespace stockbench {

// A page that needs no network and runs no script. Every method takes plain text and escapes it.
class HtmlPage {
 public:
  void heading(int level, const std::string& text);
  void paragraph(const std::string& text, std::string_view style = "");
  void list(const std::vector<std::string>& items);
  void code(const std::string& text);
  // Closed until it is clicked.
  void folded_code(const std::string& title, const std::string& text);
  void table(const Grid& grid);
  void chart(Chart chart);

  // Draws the charts into the folder, and report.html with them inside it.
  void write(const std::string& title, const fs::path& folder);

 private:
  void add(std::string html) { parts_.emplace_back(std::move(html)); }

  std::deque<std::variant<std::string, Chart>> parts_;
};

}  // namespace stockbench
