#pragma once

#include <string>
#include <vector>

#include "model/witness.h"

namespace stockbench {

// What one actor does until another one moves.
struct WitnessTurn {
  struct Line {
    std::string text;
    bool is_inside_request = false;  // it follows the line that names its HTTP request
  };

  size_t actor;  // from 0
  std::string name;
  std::vector<Line> lines = {};
};

std::vector<WitnessTurn> turns_of(const Witness& witness);
std::string title_of(const Witness& witness);
// Time runs down. Each buyer's lines have their own indent, and the whole width to the right of it.
std::vector<std::string> witness_lines(const Witness& witness, size_t width);

}  // namespace stockbench
