#include "workloads/script/script.h"

#include <lauxlib.h>
#include <lua.h>

#include <cstdlib>

namespace stockbench {
namespace {

constexpr size_t kMaxScriptBytes = size_t{32} << 20;

std::string dump(lua_State* state, bool stripped) {
  std::string bytecode;
  const auto collect = [](lua_State*, const void* piece, size_t size, void* into) {
    static_cast<std::string*>(into)->append(static_cast<const char*>(piece), size);
    return 0;
  };
  lua_dump(state, collect, &bytecode, stripped ? 1 : 0);
  return bytecode;
}

void* allocate(void* counter, void* block, size_t old_size, size_t new_size) {
  size_t& bytes = *static_cast<size_t*>(counter);
  const size_t held = block == nullptr ? 0 : old_size;
  if (new_size == 0) {
    std::free(block);
    bytes -= held;
    return nullptr;
  }
  const bool is_past_limit = new_size > held && bytes + new_size - held > kMaxScriptBytes;
  if (is_past_limit) return nullptr;
  void* moved = std::realloc(block, new_size);
  if (moved != nullptr) bytes += new_size - held;
  return moved;
}

void set_number(lua_State* state, const char* name, int64_t value) {
  lua_pushinteger(state, value);
  lua_setfield(state, -2, name);
}

// Raw, because a script's own metatable on _G could raise an error here, outside any protected call.
int push_global(lua_State* state, const char* name) {
  lua_settop(state, 0);
  lua_pushglobaltable(state);
  lua_pushstring(state, name);
  const int type = lua_rawget(state, -2);
  lua_remove(state, -2);
  return type;
}

std::string scalar_at(lua_State* state, int index) {
  if (lua_isboolean(state, index)) return lua_toboolean(state, index) != 0 ? "true" : "false";
  lua_pushvalue(state, index);  // lua_tostring would turn a number key into a string under lua_next
  std::string text = lua_isstring(state, -1) != 0 ? lua_tostring(state, -1) : "";
  lua_pop(state, 1);
  return text;
}

}  // namespace

CompiledScript CompiledScript::of(const std::string& source, const std::string& name) {
  const std::unique_ptr<lua_State, void (*)(lua_State*)> state(luaL_newstate(), lua_close);
  const std::string text = source.starts_with("#!") ? "--" + source : source;
  if (luaL_loadbufferx(state.get(), text.data(), text.size(), ("@" + name).c_str(), "t") != LUA_OK) {
    const std::string message = scalar_at(state.get(), -1);
    throw InputError("{}{}", message.starts_with(name) ? "" : name + ": ", message);
  }
  return {name, source, dump(state.get(), false), dump(state.get(), true).find("redis") != std::string::npos};
}

Script::Script(const CompiledScript& compiled, ScriptHost& host, uint64_t seed, Tracking tracking)
    : host_(host), name_(compiled.name), state_(lua_newstate(allocate, &bytes_)) {
  if (state_ == nullptr) throw std::bad_alloc();
  try {
    open_api(seed, tracking);
    const Settings& settings = host.run().settings;
    lua_createtable(state_, 0, 4);
    set_number(state_, "stock", settings.stock);
    set_number(state_, "products", settings.products);
    set_number(state_, "quantity", settings.quantity);
    if (settings.per_user > 0) set_number(state_, "per_user", settings.per_user);
    lua_setglobal(state_, "settings");
    luaL_loadbufferx(state_, compiled.bytecode.data(), compiled.bytecode.size(), "", "b");
    call(0);
    lua_gc(state_, LUA_GCCOLLECT);
  } catch (const std::exception&) {
    close();
    throw;
  }
}

Script::~Script() { close(); }

// Closing runs the script's __gc functions, which must not reach a host that is being destroyed.
void Script::close() {
  fatal_ = std::make_exception_ptr(InputError("the script has ended"));
  lua_close(state_);
}

void Script::call(int arguments) {
  hooks_since_call_ = 0;
  refusal_ = nullptr;
  const int status = lua_pcall(state_, arguments, 1, 0);
  if (fatal_) std::rethrow_exception(std::exchange(fatal_, nullptr));
  if (status == LUA_OK) return;
  if (status == LUA_ERRMEM)
    throw InputError("{}: a buyer's script went past the limit of {} MiB", name_, kMaxScriptBytes >> 20);
  const std::string message = scalar_at(state_, -1);
  if (refusal_ && message.ends_with(refusal_text_)) std::rethrow_exception(refusal_);
  throw InputError("{}{}", message.find(name_) == std::string::npos ? name_ + ": " : "",
                   message.empty() ? "it raised an error that is not text" : message);
}

bool Script::defines(const char* function) { return push_global(state_, function) == LUA_TFUNCTION; }

std::string Script::place_of(const char* function) {
  lua_Debug about{};
  if (defines(function)) lua_getinfo(state_, ">S", &about);
  return fmt::format("{}:{}", name_, about.linedefined);
}

std::map<std::string, std::string> Script::defaults() {
  std::map<std::string, std::string> defaults;
  if (push_global(state_, "defaults") != LUA_TTABLE) return defaults;
  for (lua_pushnil(state_); lua_next(state_, 1) != 0; lua_pop(state_, 1))
    defaults[scalar_at(state_, -2)] = scalar_at(state_, -1);
  return defaults;
}

void Script::setup() {
  if (defines("setup")) call(0);
}

int64_t Script::remaining(ProductId product) {
  push_global(state_, "remaining");
  lua_pushinteger(state_, product);
  call(1);
  int whole = 0;
  const int64_t units = lua_tointegerx(state_, -1, &whole);
  if (whole == 0) throw InputError("{}: remaining() must return a whole number", place_of("remaining"));
  return units;
}

std::string Script::answer(const char* function, const Request& request) {
  push_global(state_, function);
  lua_createtable(state_, 0, 6);
  set_number(state_, "id", request.id);
  set_number(state_, "user", request.user);
  set_number(state_, "product", request.items[0]);
  set_number(state_, "quantity", host_.run().settings.quantity);
  if (request.parent != 0) set_number(state_, "order", request.parent);
  lua_createtable(state_, request.item_count, 0);
  for (size_t item = 0; item < request.item_count; ++item) {
    lua_pushinteger(state_, request.items[item]);
    lua_rawseti(state_, -2, static_cast<lua_Integer>(item) + 1);
  }
  lua_setfield(state_, -2, "products");
  call(1);
  return scalar_at(state_, -1);
}

}  // namespace stockbench
