#pragma once

#include "base/files.h"
#include "workload/workload.h"

namespace stockbench {

// A user's Lua script, named after its file. The same file gives the same object. Throws InputError, with file and
// line.
WorkloadRef load_script_workload(const fs::path& path);

}  // namespace stockbench
