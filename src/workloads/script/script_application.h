#pragma once

#include "workload/workload.h"
#include "workloads/script/script.h"
#include "workloads/script/sql_guard.h"

namespace stockbench {

// One instance of a script: each of its buyers gets a Lua state of its own. The arguments must outlive it.
std::unique_ptr<Application> make_script_application(const CompiledScript& compiled, const SqlGuard& guard,
                                                     const RunContext& run);

}  // namespace stockbench
