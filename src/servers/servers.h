#pragma once

#include "servers/mysql_workspace.h"
#include "servers/private_server.h"
#include "servers/redis_workspace.h"
#include "servers/scratch_folder.h"

namespace stockbench {

struct ServerOptions {
  std::optional<Address> mysql = {};  // the user's own; otherwise a private one is started
  std::optional<Address> redis = {};
  MysqldOptions mysqld = {};
  bool needs_redis = false;
};

std::string random_workspace_name();

// The servers of one command, and its workspace on each.
class Servers {
 public:
  explicit Servers(const ServerOptions& options);

  // Random; it starts every table, key and lock name of ours.
  const std::string& name() const { return name_; }
  MysqlWorkspace& mysql() { return *mysql_; }
  RedisWorkspace& redis() { return *redis_; }
  bool has_redis() const { return redis_ != nullptr; }
  bool mysql_is_private() const { return private_mysql_ != nullptr; }

  // Throws if a server is dead or hung.
  void check_health();
  void empty_workspaces();

  // A kill and a start, for private servers only. `while_down` runs in between.
  void restart_mysql(const std::function<void()>& while_down);
  void restart_redis();

 private:
  std::string name_;
  std::optional<ScratchFolder> folder_;
  std::unique_ptr<PrivateServer> private_mysql_;
  std::unique_ptr<PrivateServer> private_redis_;
  std::unique_ptr<MysqlWorkspace> mysql_;
  std::unique_ptr<RedisWorkspace> redis_;
};

}  // namespace stockbench
