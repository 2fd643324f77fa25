#pragma once

#include <mutex>
#include <optional>
#include <unordered_set>

#include "store/redis.h"

namespace stockbench {

// Keeps a script's Redis commands on the run's own keys. The server says which arguments of a command are keys.
// Several threads may use it at once.
class RedisGuard {
 public:
  RedisGuard(Address address, std::string key_prefix)
      : address_(std::move(address)), key_prefix_(std::move(key_prefix)) {}

  // The command to send. The body of an EVAL gains a line that applies the same rule to the calls inside it.
  // Throws InputError if it has no key or a key that is not the run's, and StoreError if the server cannot be asked.
  RedisCommand checked(RedisCommand command);

 private:
  std::string shape_of(const RedisCommand& command) const;
  void ask_server(const RedisCommand& command);

  Address address_;
  std::string key_prefix_;
  std::mutex mutex_;
  std::optional<RedisConnection> connection_;
  std::unordered_set<std::string> approved_shapes_;
};

}  // namespace stockbench
