#pragma once

#include <vector>

#include "step/step.h"

struct lua_State;
struct lua_Debug;

namespace stockbench {

// Finds out where a running script is. If it is twice at a point with the same `state`, then from there it does the
// same for as long as it gets the same answers. That is the search's proof that a loop changes nothing.
class ProgramPointReader {
 public:
  // For each line and each call, from a hook. Lua tells only a frame's line, so this counts the calls within the line.
  void note(lua_State* state, const lua_Debug& event);
  // Inside a function that the script has called.
  ProgramPoint read(lua_State* state) const;

 private:
  std::vector<int> calls_on_line_;  // for each frame, from the outermost
};

}  // namespace stockbench
