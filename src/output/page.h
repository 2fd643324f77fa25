#pragma once

#include "output/document.h"

namespace stockbench {

enum class Markup { plain, colour, markdown };

// Wrapped for a terminal, or escaped for Markdown.
class Page : public Document {
 public:
  explicit Page(Markup markup) : markup_(markup) {}

  void answer(const std::vector<Headline>& headlines) override;
  void line(const std::string& sentence) override;
  void paragraph(const std::vector<std::string>& sentences) override;
  void list(const std::string& title, const std::vector<std::string>& items) override;
  void witness(const Witness& witness) override;
  void grid(const Grid& grid) override;

  const std::string& text() const { return text_; }

 private:
  Markup markup_;
  std::string text_;
};

}  // namespace stockbench
