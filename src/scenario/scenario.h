#pragma once

#include <set>

#include "base/files.h"
#include "model/sweep.h"
#include "model/verdict.h"
#include "scenario/service.h"

namespace stockbench {

inline constexpr int64_t kMaxRuns = 10'000;

// A bound on a result column.
struct Limit {
  std::string column;
  std::optional<double> least;
  std::optional<double> most;
  std::string origin;  // file and line
};

struct Case {
  std::string name;
  std::string strategy;
  Sweeps settings = {};
  std::set<Verdict> expect = {};
  std::vector<Limit> limits = {};
  std::string origin = {};
};

struct Scenario {
  std::string name;
  std::string description;
  fs::path folder;  // its scripts and certificates are looked for here
  std::optional<int64_t> repeat;
  Sweeps settings;
  std::vector<Case> cases;
  std::vector<Limit> limits;
  std::optional<Service> service;
  std::vector<std::string> warnings;  // with file and line
};

struct BuiltInScenario {
  std::string_view name;
  std::string_view toml;
};
// The files of scenarios/, compiled in.
const std::vector<BuiltInScenario>& scenario_files();

// Throws InputError, with file and line.
Scenario parse_scenario(std::string_view toml, const fs::path& source);

}  // namespace stockbench
