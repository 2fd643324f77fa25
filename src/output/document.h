#pragma once

#include "model/witness.h"
#include "output/grid.h"
#include "results/answer.h"

namespace stockbench {

// Something that people read: a terminal, Markdown or a web page. Every method takes plain text, and keeps it text.
class Document {
 public:
  virtual ~Document() = default;

  virtual void answer(const std::vector<Headline>& headlines) = 0;
  virtual void line(const std::string& sentence) = 0;
  // These two add nothing for an empty list.
  virtual void paragraph(const std::vector<std::string>& sentences) = 0;
  virtual void list(const std::string& title, const std::vector<std::string>& items) = 0;
  virtual void witness(const Witness& witness) = 0;
  virtual void grid(const Grid& grid) = 0;
};

}  // namespace stockbench
