#pragma once

#include <functional>
#include <string>

namespace stockbench {

// Something that a killed run left behind.
struct Leftover {
  std::string description;
  std::function<void()> remove;
};

}  // namespace stockbench
