#include "workloads/script/program_point.h"

#include <lauxlib.h>
#include <lua.h>

#include <boost/container_hash/hash.hpp>
#include <string_view>
#include <unordered_map>

namespace stockbench {
namespace {

size_t count_frames(lua_State* state) {
  lua_Debug frame{};
  int frames = 0;
  while (lua_getstack(state, frames, &frame) != 0) ++frames;
  return static_cast<size_t>(frames);
}

// Hashes Lua values by their content. A table or a function stands for the order in which it was first met, so that a
// new table with the same content gives the same hash.
class ValueHasher {
 public:
  explicit ValueHasher(lua_State* state) : state_(state) {
    lua_newtable(state);
    unvisited_ = lua_gettop(state);
  }

  // Hashes the value on top of the stack, and pops it.
  void take() {
    const int type = lua_type(state_, -1);
    boost::hash_combine(hash_, type);
    if (type == LUA_TTABLE || type == LUA_TFUNCTION) {
      take_reference();
    } else if (type == LUA_TSTRING) {
      take_bytes(lua_tostring(state_, -1));
    } else if (type == LUA_TUSERDATA) {  // the state of math.random
      take_bytes(static_cast<const char*>(lua_touserdata(state_, -1)));
    } else {
      boost::hash_combine(hash_, lua_tonumber(state_, -1));
      boost::hash_combine(hash_, lua_tointeger(state_, -1));
      boost::hash_combine(hash_, lua_toboolean(state_, -1));
    }
    lua_pop(state_, 1);
  }

  // Adds all that the values so far refer to. It uses a queue, because a script can nest tables without a limit.
  size_t finish() {
    for (lua_Integer next = 1; lua_rawgeti(state_, unvisited_, next) != LUA_TNIL; ++next) {
      const int object = lua_gettop(state_);
      if (lua_istable(state_, object)) take_fields(object);
      for (int upvalue = 1; lua_getupvalue(state_, object, upvalue) != nullptr; ++upvalue) take();
      lua_pop(state_, 1);
    }
    lua_settop(state_, unvisited_ - 1);
    return hash_;
  }

 private:
  void take_bytes(const char* bytes) { boost::hash_combine(hash_, std::string_view(bytes, lua_rawlen(state_, -1))); }

  void take_reference() {
    const auto [entry, is_new] = numbers_.try_emplace(lua_topointer(state_, -1), std::ssize(numbers_) + 1);
    boost::hash_combine(hash_, entry->second);
    if (lua_isfunction(state_, -1)) boost::hash_combine(hash_, entry->first);  // its code
    if (!is_new) return;
    lua_pushvalue(state_, -1);
    lua_rawseti(state_, unvisited_, entry->second);
  }

  void take_fields(int table) {
    if (lua_getmetatable(state_, table) != 0) take();
    for (lua_pushnil(state_); lua_next(state_, table) != 0;) {
      take();
      lua_pushvalue(state_, -1);  // lua_next needs the key again
      take();
    }
  }

  lua_State* state_;
  int unvisited_;  // the stack index of a list of the tables and functions that were met
  std::unordered_map<const void*, lua_Integer> numbers_;
  size_t hash_ = 0;
};

}  // namespace

void ProgramPointReader::note_draw(lua_State* state, lua_Debug& call) {
  constexpr lua_Number kMostChoices = 10'000;
  const int top = lua_gettop(state);
  lua_getinfo(state, "fr", &call);
  if (lua_tocfunction(state, -1) == random_) {
    std::array<lua_Number, 2> range = {0, 0};  // math.random(n) gives only its end
    for (int argument = 0; argument < call.ntransfer; ++argument) {
      lua_getlocal(state, &call, call.ftransfer + argument);
      range = {range[1], lua_tonumber(state, -1)};
      lua_pop(state, 1);
    }
    const bool is_any_integer = call.ntransfer == 1 && range[1] == 0;
    has_drawn_ |= !is_any_integer && range[1] - range[0] <= kMostChoices;
  }
  lua_settop(state, top);
}

void ProgramPointReader::note(lua_State* state, lua_Debug& event) {
  if (event.event != LUA_HOOKLINE) note_draw(state, event);
  calls_on_line_.resize(count_frames(state));
  calls_on_line_.back() = 0;
  const bool has_caller = calls_on_line_.size() > 1;
  if (event.event == LUA_HOOKCALL && has_caller) ++calls_on_line_[calls_on_line_.size() - 2];
}

ProgramPoint ProgramPointReader::read(lua_State* state) const {
  constexpr int kSlotsForHashing = 8;
  luaL_checkstack(state, kSlotsForHashing, nullptr);
  const int arguments = lua_gettop(state);
  size_t place = boost::hash_range(calls_on_line_.begin(), calls_on_line_.end());
  ValueHasher values(state);
  for (int argument = 1; argument <= arguments; ++argument) {
    lua_pushvalue(state, argument);
    values.take();
  }
  lua_Debug frame{};
  for (int level = 1; lua_getstack(state, level, &frame) != 0; ++level) {
    lua_getinfo(state, "fl", &frame);
    values.take();
    boost::hash_combine(place, frame.currentline);
    for (int local = 1; lua_getlocal(state, &frame, local) != nullptr; ++local) values.take();
    for (int vararg = -1; lua_getlocal(state, &frame, vararg) != nullptr; --vararg) values.take();
  }
  lua_pushglobaltable(state);
  values.take();
  size_t everything = values.finish();
  boost::hash_combine(everything, place);
  return {place, everything};
}

}  // namespace stockbench
