#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/clock.h"
#include "store/address.h"
#include "store/store_error.h"

struct redisContext;

namespace stockbench {

using RedisCommand = std::vector<std::string>;

struct RedisReply {
  enum class Kind { nil, integer, text, array };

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
  int64_t subscribers_of(const std::string& channel);

  // For a subscriber, whose replies come by themselves.
  void send(const RedisCommand& command);
  int descriptor() const;
  // Reads once, which blocks unless the descriptor is readable, and returns the replies that are now whole.
  std::vector<RedisReply> receive();

  bool broken() const { return broken_; }

 private:
  void log_in(const Address& address);
  [[noreturn]] void lost();
  RedisReply adopt(void* raw);

  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
  std::string where_;
  Time opened_ = Clock::now();
  bool broken_ = false;
};

}  // namespace stockbench
