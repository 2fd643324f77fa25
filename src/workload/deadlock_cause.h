#pragma once

#include <span>
#include <string>

#include "history/counters.h"
#include "workload/run_context.h"

namespace stockbench {

// From the statements that the victim's transaction had finished, and the one in which it was chosen. The locks are
// read from their text, so that users' SQL is treated like our own.
DeadlockCause deadlock_cause(std::span<const std::string> finished, std::string_view waiting, const RunContext& run);

}  // namespace stockbench
