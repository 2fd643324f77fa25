#include "session/show_steps.h"

#include <algorithm>

#include "base/text.h"

namespace stockbench {

void show_steps(const Cell& cell, const Race& race) {
  constexpr RequestId kRequestsShown = 10;
  std::vector<const TracedStep*> steps;
  for (const TracedStep& step : race.history->trace.steps()) {
    if (step.request >= 1 && step.request <= kRequestsShown) steps.push_back(&step);
  }
  std::ranges::stable_sort(steps, {}, &TracedStep::start);
  fmt::print(stderr, "-- {}: the steps of requests 1 to {}, as they started\n", one_line(cell.name),
             std::min<size_t>(kRequestsShown, race.view.records.size()));
  for (const TracedStep* step : steps) {
    fmt::print(stderr, "{:>10.3f} ms  request {:<2}  {}{}{}\n", in_millis(step->start), step->request,
               one_line(without_secrets(step->text.view())), step->result.view().empty() ? "" : "  -> ",
               one_line(without_secrets(step->result.view())));
  }
}

}  // namespace stockbench
