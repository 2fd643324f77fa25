#pragma once

#include <exception>
#include <functional>
#include <map>

#include "store/mysql.h"
#include "store/redis.h"
#include "workload/run_context.h"
#include "workloads/script/program_point.h"

namespace stockbench {

// What a script's calls reach: a buyer in the race, or the admin connection around it.
class ScriptHost {
 public:
  virtual ~ScriptHost() = default;
  virtual const RunContext& run() const = 0;
  // The statement as the script wrote it, and the literals for its ? marks.
  virtual SqlResult sql(const std::string& written, const std::vector<std::string>& literals) = 0;
  virtual RedisReply redis(const RedisCommand& command) = 0;
  virtual void begin() = 0;
  virtual void commit() = 0;
  virtual void rollback() = 0;
  virtual void sleep(Nanos time) = 0;
  // The script has computed for a long while without a call. Throws to end it.
  virtual void still_running(const std::string& file_and_line) = 0;
};

struct CompiledScript {
  std::string name;
  std::string source;
  std::string bytecode;
  bool calls_redis = false;

  // Throws InputError with file and line.
  static CompiledScript of(const std::string& source, const std::string& name);
};

// One Lua state, with no access to files or processes. Each buyer has its own, so that a forgotten `local` cannot
// make a race. A mistake in the script throws InputError with file and line; a server's error passes through.
class Script {
 public:
  // For the search it tracks where the script is, which makes the script slower.
  enum class Tracking { off, on };
  Script(const CompiledScript& compiled, ScriptHost& host, uint64_t seed, Tracking tracking = Tracking::off);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  bool defines(const char* function);
  std::map<std::string, std::string> defaults();
  void setup();
  int64_t remaining(ProductId product);
  // What `purchase` or `cancel` returned; empty if that was no string.
  std::string answer(const char* function, const Request& request);
  // "file:line" of the function's definition.
  std::string place_of(const char* function);

  // These need tracking. The first is for during a call to the host.
  ProgramPoint program_point() const { return points_.value().read(state_); }
  bool take_random_draw() { return points_.value().take_draw(); }

 private:
  friend struct ScriptApi;

  void open_api(uint64_t seed, Tracking tracking);
  void call(int arguments);
  void set_hook();
  void close();

  ScriptHost& host_;
  const std::string& name_;
  size_t bytes_ = 0;
  int hooks_since_call_ = 0;
  std::exception_ptr fatal_;    // ends the attempt even if the script catches it
  std::exception_ptr refusal_;  // a constraint's, which a script may catch with pcall
  std::string refusal_text_;
  std::optional<ProgramPointReader> points_;
  lua_State* state_;
};

}  // namespace stockbench
