#pragma once

#include <optional>

#include "servers/leftover.h"
#include "store/redis.h"

namespace stockbench {

// This command's part of a Redis server: the keys under its own random prefix. A marker key says that the prefix
// is stockbench's, and a subscription shows that the owner is alive.
class RedisWorkspace {
 public:
  struct Product {
    std::string name;
    std::optional<std::string> version;
  };

  // Throws EnvironmentError, before it writes, for a cluster or an address that reaches several servers.
  RedisWorkspace(Address address, const std::string& name);
  ~RedisWorkspace();

  RedisConnection& admin() { return *admin_; }
  void reconnect();
  const Address& address() const { return address_; }
  Product product();
  std::vector<std::string> keys();
  void delete_keys();
  // Deletes the keys, and starts to watch for lost ones.
  void start_run();
  // A sentence if the server may have removed keys of ours since `start_run`; otherwise empty.
  std::string why_keys_may_be_lost();

  static std::vector<Leftover> leftovers(RedisConnection& admin, const std::string& where);

 private:
  void write_marker();

  Address address_;
  std::string prefix_;
  std::optional<RedisConnection> admin_;
  std::optional<RedisConnection> sign_of_life_;
  int64_t evicted_before_ = 0;
};

}  // namespace stockbench
