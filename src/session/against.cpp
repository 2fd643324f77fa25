#include "session/against.h"

#include "session/alternation.h"
#include "session/run_cell.h"

namespace stockbench {

CellsOfRuns run_against(const Plan& plan, const SessionOptions& options, Servers& servers, Saver& saver,
                        Result& result) {
  const AgainstOptions& given = options.against.value();
  Against& against = result.against.emplace(
      Against{.name = given.base.name(), .threshold_percent = given.threshold_percent, .budget = given.budget});
  for (const Cell& cell : plan.cells) against.cells.push_back({cell.name});
  const auto side_of = [&](const Cell& cell, bool shows_steps) -> RunSide {
    return [&, shows_steps](const Values& changes) mutable {
      return run_cell(cell.with(changes), servers, result.environment,
                      {.shows_steps = std::exchange(shows_steps, false)});
    };
  };

  std::vector<size_t> cell_of_run;
  for (size_t index = 0; index < plan.cells.size(); ++index) {
    const Cell& cell = plan.cells[index];
    const Cell& base = plan.base_cells[index];
    PairedCell& measured = against.cells[index];
    const RunSide run_new = side_of(cell, options.show_sql);
    RunSide run_base = [run = side_of(base, false)](const Values& changes) {
      return in_context("--against", [&] { return run(changes); });
    };
    std::optional<OtherBuild> other;
    if (given.base.kind == BaseChoice::Kind::program) {
      against.version = other.emplace(given.base.typed).version();
      measured.problem = other->open(given.source, base, servers).value_or("");
      run_base = [&](const Values& changes) { return other->run(changes); };
    }
    if (measured.problem.empty()) {
      Alternation(cell, base, run_new, run_base, result, measured).measure();
    } else {
      measured.runs = {result.runs.size()};
      result.runs.push_back(run_new({}));
    }
    cell_of_run.resize(result.runs.size(), index);
    saver.save_if_cheap();
  }
  return {plan.cells, cell_of_run};
}

}  // namespace stockbench
