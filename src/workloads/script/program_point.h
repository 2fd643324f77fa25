#pragma once

#include <utility>
#include <vector>

#include "step/step.h"

struct lua_State;
struct lua_Debug;

namespace stockbench {

// Finds out where a running script is. If it is twice at a point with the same `state`, then from there it does the
// same for as long as it gets the same answers. That is the search's proof that a loop changes nothing.
class ProgramPointReader {
 public:
  // `random` is the C function of math.random.
  explicit ProgramPointReader(int (*random)(lua_State*)) : random_(random) {}

  // For each line and each call, from a hook. Lua tells only a frame's line, so this counts the calls within the line.
  void note(lua_State* state, lua_Debug& event);
  // Inside a function that the script has called.
  ProgramPoint read(lua_State* state) const;
  // Whether the script has drawn a fraction, or one of a few numbers, since the last call.
  bool take_draw() { return std::exchange(has_drawn_, false); }

 private:
  void note_draw(lua_State* state, lua_Debug& call);

  int (*random_)(lua_State*);
  bool has_drawn_ = false;
  std::vector<int> calls_on_line_;  // for each frame, from the outermost
};

}  // namespace stockbench
