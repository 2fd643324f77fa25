#pragma once

#include <functional>

#include "audit/audit.h"
#include "base/json.h"
#include "results/timings.h"
#include "runner/race.h"

namespace stockbench {

// What a run's columns are worked out from.
struct RunFacts {
  const Settings& settings;
  const Race& race;
  Audit audit;
  Timings timings;
};

// A measured column: the one list behind JSON, CSV, the summary and limits.
struct Column {
  // How the summary stands for a cell's repeats.
  enum class Over { median, median_with_interval, worst };

  std::string name;
  Over over;
  std::function<Json(const RunFacts&)> value;
};

const std::vector<Column>& measured_columns();

// A setting as a result holds it: a number (milliseconds for a duration), a word, or null where it is not set.
Json setting_as_column(const Setting& setting, double value);
// Back to how it would be typed.
std::string setting_as_typed(const Setting& setting, const Json& column);

}  // namespace stockbench
