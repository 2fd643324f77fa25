#pragma once

#include "output/page.h"

namespace stockbench {

// The parts that the terminal and the web page share.
void add_what_ran(const Summary& summary, Document& document);
void add_explanation(const CellSummary& cell, const Environment& environment, Document& document);
// Of a large sweep, the worst cell of each case. Otherwise all that are shown.
CellList cells_to_explain(const Summary& summary);
// A cell's evidence, then why it fails the run or cannot be judged.
std::vector<std::string> remarks_on(const CellSummary& cell);

// It begins with the answer, which takes the comparison into account if that is not null.
std::string summary_text(const Summary& summary, Markup markup, const Comparison* comparison = nullptr);

}  // namespace stockbench
