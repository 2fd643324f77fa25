#pragma once

#include <functional>
#include <string>

namespace stockbench {

// Something that a run created and that is still there.
struct Leftover {
  std::string description;
  std::function<void()> remove;  // empty if this server cannot prove that the run is dead
};

}  // namespace stockbench
