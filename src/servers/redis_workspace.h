#pragma once

#include <optional>

#include "servers/leftover.h"
#include "store/redis.h"

namespace stockbench {

// This command's part of a Redis server: the keys under its own random prefix. A marker key says that the prefix
// is stockbench's, and a subscription shows that the owner is alive.
class RedisWorkspace {
 public:
  RedisWorkspace(Address address, const std::string& name);
  ~RedisWorkspace();

  RedisConnection& admin() { return *admin_; }
  void reconnect();
  const Address& address() const { return address_; }
  std::optional<std::string> version();
  std::vector<std::string> keys();
  void delete_keys();

  static std::vector<Leftover> leftovers(RedisConnection& admin);

 private:
  Address address_;
  std::string prefix_;
  std::optional<RedisConnection> admin_;
  std::optional<RedisConnection> sign_of_life_;
};

}  // namespace stockbench
