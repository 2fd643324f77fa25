#include "results/record.h"

#include "base/suggestion.h"
#include "base/text.h"

namespace stockbench {

Json make_record(const Cell& cell, int64_t repeat, const Race& race) {
  const RunFacts facts{cell.settings, race, audit(cell.settings, race.view, race.observed), Timings::of(race.view)};
  std::vector<std::string_view> expected;
  for (const Verdict verdict : cell.expect) expected.push_back(name_of(verdict));

  Json record = {
      {"scenario", cell.scenario}, {"case", cell.name}, {"strategy", cell.workload->name()}, {"repeat", repeat}};
  for (const Setting& setting : settings_table()) {
    const bool used = cell.workload->settings().includes(setting.id);
    append(record, setting.column(), used ? setting_as_column(setting, setting.get(cell.settings)) : Json());
  }
  record["requests"] = race.view.records.size();  // with a duration, it is only known now
  append(record, "verdict", name_of(facts.audit.verdict));
  append(record, "expect", expected.empty() ? Json() : Json(fmt::to_string(fmt::join(expected, " "))));
  for (const Column& column : measured_columns()) append(record, column.name, column.value(facts));
  append(record, "evidence", make_evidence(facts, cell.limits));
  return record;
}

void check_limits(const Plan& plan) {
  std::vector<std::string> names;
  for (const Column& column : measured_columns()) names.push_back(column.name);
  for (const Cell& cell : plan.cells) {
    for (const Limit& limit : cell.limits) {
      if (std::ranges::count(names, limit.column) > 0) continue;
      throw InputError("{}: {}", limit.origin, unknown_name("column", limit.column, names));
    }
  }
}

}  // namespace stockbench
