#pragma once

#include <string>
#include <vector>

#include "model/witness.h"

namespace stockbench {

std::string title_of(const Witness& witness);
// Time runs down. Each buyer's lines have their own indent, and the whole width to the right of it.
std::vector<std::string> witness_lines(const Witness& witness, size_t width);

}  // namespace stockbench
