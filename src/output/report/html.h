#pragma once

#include <deque>
#include <variant>

#include "output/document.h"
#include "output/report/chart.h"

namespace stockbench {

// A page that needs no network and runs no script. Every method takes plain text and escapes it.
class HtmlPage : public Document {
 public:
  void answer(const std::vector<Headline>& headlines) override;
  void line(const std::string& sentence) override { styled(sentence, "line"); }
  void paragraph(const std::vector<std::string>& sentences) override;
  void list(const std::string& title, const std::vector<std::string>& items) override;
  // As lanes: a column for each actor, with time running down.
  void witness(const Witness& witness) override;
  void grid(const Grid& grid) override;

  void heading(int level, const std::string& text);
  void styled(const std::string& text, std::string_view style);
  void code(const std::string& text);
  // What `fill` adds is closed until its title is clicked.
  void folded(const std::string& title, const std::function<void()>& fill);
  void chart(Chart chart);

  // Draws the charts into the folder, and report.html with them inside it.
  void write(const std::string& title, const fs::path& folder);

 private:
  void add(std::string html) { parts_.emplace_back(std::move(html)); }

  std::deque<std::variant<std::string, Chart>> parts_;
};

}  // namespace stockbench
