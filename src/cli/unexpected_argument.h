#pragma once

#include <string>
#include <vector>

namespace stockbench {

inline constexpr const char* kHowToLimitLatency =
    "in a scenario, write [limits] and then latency_p99_ms = { max = 300 }";

// The error for an argument that `command` does not take, with what was probably meant. It repeats no password.
std::string why_unexpected(const std::string& argument, const std::string& command,
                           const std::vector<std::string>& flags);

}  // namespace stockbench
