#include "output/writers.h"

namespace stockbench {
namespace {

std::string_view status_name(ExitStatus status) {
  if (status == ExitStatus::ok) return "ok";
  return status == ExitStatus::finding ? "worse" : "cannot judge";
}

}  // namespace

Json comparison_json(const Comparison& comparison) {
  Json cells = Json::array();
  for (const CellChange& cell : comparison.cells) {
    Json row = {{"label", cell.label},
                {"outcome", status_name(cell.status)},
                {"base_verdict", name_of(cell.base_verdict)},
                {"verdict", cell.verdict ? Json(name_of(*cell.verdict)) : Json()},
                {"reasons", cell.reasons}};
    for (const Change& change : {cell.speed, cell.latency}) {
      row[name_of(change.column)] = {
          {"base", measured(change.base)}, {"new", measured(change.now)}, {"regressed", change.regressed}};
    }
    cells.push_back(std::move(row));
  }
  return {{"outcome", status_name(comparison.status())},
          {"threshold_percent", comparison.threshold_percent},
          {"machine_slowdown", measured(comparison.machine_slowdown)},
          {"cells", std::move(cells)},
          {"environment_differences", comparison.differences},
          {"remarks", comparison.remarks}};
}

}  // namespace stockbench
