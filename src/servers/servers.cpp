#include "servers/servers.h"

#include <random>

namespace stockbench {
std::string random_workspace_name() {
  std::random_device entropy;
  return fmt::format("stockbench_{:06x}{:06x}", entropy() & 0xffffff, entropy() & 0xffffff);
}

Servers::Servers(const ServerOptions& options) : name_(random_workspace_name()) {
  const auto folder = [&]() -> const fs::path& { return (folder_ ? *folder_ : folder_.emplace()).path(); };
  if (options.needs_redis) {
    if (!options.redis) private_redis_ = start_private_redis(folder());
    redis_ = std::make_unique<RedisWorkspace>(options.redis ? *options.redis : private_redis_->address(), name_);
  }
  if (!options.mysql) private_mysql_ = start_private_mysql(folder(), options.mysqld);
  mysql_ = std::make_unique<MysqlWorkspace>(options.mysql ? *options.mysql : private_mysql_->address(), name_);
  mysql_->require_connections(options.mysqld.connections);
}

void Servers::check_health() {
  for (PrivateServer* server : {private_mysql_.get(), private_redis_.get()}) {
    const std::string cause = server != nullptr ? server->cause_of_death() : "";
    if (!cause.empty()) throw EnvironmentError("{}", cause);
  }
  // InnoDB waits for ever on a full disk, and goes on answering pings.
  if (folder_ && fs::space(folder_->path()).available < (1 << 20)) {
    throw EnvironmentError("the disk that holds {} is full; TMPDIR names another place", folder_->path().string());
  }
  mysql_->admin().run("DO 0");
  if (redis_) redis_->admin().run({"PING"});
}

void Servers::empty_workspaces() {
  mysql_->drop_tables();
  if (redis_) redis_->delete_keys();
}

void Servers::restart_mysql(const std::function<void()>& while_down) {
  private_mysql_->kill();
  while_down();
  private_mysql_->start();
  mysql_->reconnect();
}

void Servers::restart_redis() {
  private_redis_->kill();
  private_redis_->start();
  redis_->reconnect();
}

}  // namespace stockbench
