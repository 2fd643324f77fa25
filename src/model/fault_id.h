#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stockbench {

// A place in `fault_names()`.
enum class FaultId : uint8_t { none };

// "none", and then the faults in alphabetical order.
const std::vector<std::string>& fault_names();
// Called for each fault before main() starts.
void add_fault_name(const std::string& name);

}  // namespace stockbench
