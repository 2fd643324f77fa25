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

// Either may be null.
std::string answer_text(const Summary* summary, const Comparison* comparison, Markup markup);
std::string details_text(const Summary& summary, Markup markup);
// The answer, and then the details.
std::string summary_text(const Summary& summary, Markup markup);

}  // namespace stockbench
