#pragma once

#include <optional>

#include "base/files.h"

namespace stockbench {

// The cores' worth of CPU time that this process's control groups allow, as set by `docker run --cpus`. Nothing if they
// set no limit. `root` stands for the file system's root.
std::optional<double> cgroup_cpu_limit(const fs::path& root = "/");

}  // namespace stockbench
