#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stockbench {

// "unknown strategy 'atomc'; did you mean 'atomic'?" It suggests a name only if one is close, and lists a few choices.
std::string unknown_name(std::string_view kind, std::string_view given, const std::vector<std::string>& valid);

}  // namespace stockbench
