#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "store/address.h"
#include "store/store_error.h"

struct redisContext;

namespace stockbench {

using RedisCommand = std::vector<std::string>;

// Puts Lua code in front of an EVAL's body, but after its line of flags, which must stay first.
void add_prelude(RedisCommand& eval, std::string_view prelude);

struct RedisReply {
  enum class Kind { nil, integer, text, array, error };  // `run` throws an error

  Kind kind = Kind::nil;
  int64_t integer = 0;
  std::string text;
  std::vector<RedisReply> elements;

  bool is_nil() const { return kind == Kind::nil; }
  std::string summary() const;
};

// One connection, for one thread at a time. Every call throws StoreError.
class RedisConnection {
 public:
  explicit RedisConnection(const Address& address);

  RedisReply run(const RedisCommand& command);
  // Sends them all at once, and returns each one's reply, which may be an error.
  std::vector<RedisReply> run_pipelined(const std::vector<RedisCommand>& commands);
  int64_t subscribers_of(const std::string& channel);

  // For a subscriber, whose replies come by themselves.
  void send(const RedisCommand& command);
  int descriptor() const;
  // Reads once, which blocks unless the descriptor is readable, and returns the replies that are now whole.
  std::vector<RedisReply> receive();

  bool broken() const { return broken_; }
  // Throws it if it is an error.
  RedisReply checked(RedisReply reply);
  // What `run` throws for this text of an error.
  StoreError error_for(const std::string& text);

 private:
  void log_in(const Address& address);
  [[noreturn]] void lost();
  void append(const RedisCommand& command);
  RedisReply read_reply();

  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
  std::string where_;
  Time opened_ = Clock::now();
  bool broken_ = false;
};

}  // namespace stockbench
