#pragma once

#include "results/comparison.h"
#include "results/summary.h"

namespace stockbench {

// One of the sentences that a reader sees first.
struct Headline {
  // In the order in which they are shown.
  enum class Kind {
    failure,  // it makes the exit status 1
    doubt,    // it makes the exit status 4
    warning,  // something broke or was too slow, and the scenario allows that
    advice,   // a winner, or a capacity
    success,  // only if there is none of the first three
  };

  Kind kind;
  std::string text;
};

// What broke, which limit was exceeded, and which strategy to choose. Either may be null.
std::vector<Headline> answer_of(const Summary* summary, const Comparison* comparison);

enum class InSentence { first_word, later };
// The label of a case, or "the service", whose label is only the name of its protocol.
std::string name_of_case(const std::string& label, InSentence position = InSentence::later);

// Stale writes explain lost updates, so they count as harm only where the totals balance.
bool suffered(const CellSummary& cell, Column harm);

}  // namespace stockbench
