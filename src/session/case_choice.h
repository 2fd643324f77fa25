#pragma once

#include "scenario/scenario.h"
#include "workload/workload.h"

namespace stockbench {

// What the flags say about the cases.
struct CaseFlags {
  std::vector<std::string> strategies = {};
  Sweeps settings = {};
  Params params = {};
};

struct ChosenCase {
  Case entry;
  WorkloadRef workload;
  Sweeps settings;  // the scenario's, under the case's own
  UserInputs inputs;
  std::optional<Service> service;
};

// With strategies, the scenario's cases of those, and then a plain case for each that has none. Otherwise every case.
// It adds a warning for whatever has no effect. Throws InputError.
std::vector<ChosenCase> choose_cases(const Scenario& scenario, const CaseFlags& flags,
                                     std::vector<std::string>& warnings);

// The end of a warning about a setting that the workload does not use.
std::string why_no_effect(const Workload& workload, SettingId id);

// A count of requests and a duration are two answers to one question, so the upper layer's replaces both.
void overlay(Sweeps& lower, const Sweeps& upper);
// One value of each setting that the workload uses, in every combination. Throws InputError if there are too many.
std::vector<Values> combinations(const Sweeps& sweeps, const SettingUse& use);
[[noreturn]] void too_many_runs();

}  // namespace stockbench
