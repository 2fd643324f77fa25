#pragma once

#include "base/errors.h"
#include "results/run.h"
#include "workload/workload.h"

namespace stockbench {

// One workload with one value of each setting. A run is one repeat of it.
struct Cell {
  std::string scenario;
  std::string name;  // its case's
  WorkloadRef workload;
  Settings settings;
  Values given = {};
  std::set<Verdict> expect = {};
  std::vector<ColumnLimit> limits = {};
  std::string description = {};  // its scenario's

  // With these over the values that it was given.
  Cell with(const Values& changes) const {
    Cell changed = *this;
    for (const auto& [id, value] : changes) changed.given[id] = value;
    changed.settings = resolve(changed.given, workload->settings());
    return changed;
  }

  // Throws InputError if the workload cannot run with these settings.
  void check() const {
    check_combination(settings, given);
    in_context(workload->name(), [&] { workload->check(settings); });
  }

  // With `rate = auto`. Its `settings` are then those of a low rate.
  bool searches_capacity() const { return has_auto_rate(given, workload->settings()); }
  Needs needs() const { return workload->needs(settings); }
};

}  // namespace stockbench
