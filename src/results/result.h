#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "model/verdict.h"

namespace stockbench {

struct Result {
  Json environment = Json::object();
  std::vector<Json> runs;
};

Verdict verdict_of(const Json& run);

// The repeats of one cell. It points into a Result.
struct CellRuns {
  std::string key;                 // equal in two results if the same thing ran
  std::string label;               // its case, and whatever sets it apart from that case's other cells
  std::vector<std::string> swept;  // the names of those settings
  std::vector<const Json*> runs;

  const Json& first() const { return *runs.front(); }
  // The first run with the worst verdict; among equals, one that has findings.
  const Json& worst() const;
  // Leaves out the runs in which it was not measured.
  std::vector<double> values(std::string_view column) const;
};

// In the order in which they first ran.
std::vector<CellRuns> cells_of(const std::vector<Json>& runs);

// "MySQL 8.4.2"
std::string server_of(const Json& environment);

}  // namespace stockbench
