#include "session/run_cell.h"

#include <algorithm>

#include "base/text.h"
#include "measure/measure.h"
#include "session/probe.h"
#include "session/progress.h"

namespace stockbench {
namespace {

void show_steps(const Cell& cell, const Race& race) {
  constexpr RequestId kRequestsShown = 10;
  std::vector<const TracedStep*> steps;
  for (const TracedStep& step : race.history->trace.steps()) {
    if (step.request >= 1 && step.request <= kRequestsShown) steps.push_back(&step);
  }
  std::ranges::stable_sort(steps, {}, &TracedStep::start);
  StatusLine::clear();
  fmt::print(stderr, "-- {}: the steps of requests 1 to {}, as they started\n", one_line(cell.name),
             std::min<size_t>(kRequestsShown, race.view.records.size()));
  for (const TracedStep* step : steps) {
    fmt::print(stderr, "{:>10.3f} ms  request {:<2}  {}{}{}\n", in_millis(step->start), step->request,
               one_line(without_secrets(step->text.view())), step->result.view().empty() ? "" : "  -> ",
               one_line(without_secrets(step->result.view())));
  }
}

}  // namespace

Run run_cell(const Cell& cell, Servers& servers, Environment& environment, const CellRunOptions& options) {
  const Race race = run_race(*cell.workload, cell.settings, servers, options.on_progress);
  environment.scheduling_policy = scheduling_policy_name(race.history->control->scheduling_policy);
  if (options.shows_steps) show_steps(cell, race);
  return measure_run(cell, options.repeat, race);
}

}  // namespace stockbench
