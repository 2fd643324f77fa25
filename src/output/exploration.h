#pragma once

#include "base/json.h"
#include "explore/search.h"
#include "output/page.h"
#include "results/environment.h"

namespace stockbench {

// The search of one case of a scenario, or of a strategy by itself.
struct ExploredCase {
  std::string label;
  std::set<Verdict> expect;
  Exploration exploration;
  Nanos time = {};

  bool broke_as_expected() const { return expect.contains(exploration.verdict()); }
  ExitStatus status() const;
  Headline headline(const Environment& environment) const;
};

// All but its headline.
void add_exploration(const ExploredCase& explored, Document& page);
std::string exploration_text(const ExploredCase& explored, const Environment& environment, Markup markup);
std::string exploration_junit(const std::vector<ExploredCase>& cases, const Environment& environment);
// A row for each.
Grid explored_grid(const std::vector<ExploredCase>& cases);
Json exploration_json(const Exploration& exploration, const Environment& environment);
// That of the case with the worst verdict, and under "cases" that of each.
Json scenario_json(const std::vector<ExploredCase>& cases, const Environment& environment);

}  // namespace stockbench
