#include "servers/servers.h"

#include <random>

#include "store/sql_text.h"

namespace stockbench {
namespace {

// The proxy may be null. It does the TLS that the server needs.
Address through(const Proxy* proxy, const Address& server) {
  if (proxy == nullptr) return server;
  return {.host = kLoopbackHost,
          .port = proxy->port(),
          .user = server.user,
          .password = server.password,
          .database = server.database};
}

}  // namespace

std::string random_workspace_name() {
  std::random_device entropy;
  return fmt::format("stockbench_{:06x}{:06x}", entropy() & 0xffffff, entropy() & 0xffffff);
}

const fs::path& Servers::folder() { return (folder_ ? *folder_ : folder_.emplace()).path(); }

Servers::Servers(const ServerOptions& options)
    : name_(random_workspace_name()),
      service_uses_own_schema_(options.service_uses_own_schema),
      service_redis_(options.redis) {
  const bool hosts_service = !options.service_command.empty() && !options.mysql;
  MysqldOptions mysqld = options.mysqld;
  std::optional<LoopbackLogin> redis_login;
  if (hosts_service) {
    constexpr int64_t kConnectionsForService = 2000;
    mysqld.login = LoopbackLogin::make();
    mysqld.connections += kConnectionsForService;
  }
  if (!options.mysql) private_mysql_ = start_private_mysql(folder(), mysqld);
  const bool hosts_redis = hosts_service || (!options.service_command.empty() && options.proxies.redis);
  if (hosts_redis && !options.redis) redis_login = LoopbackLogin::make();
  if ((options.needs_redis || hosts_redis) && !options.redis)
    private_redis_ = start_private_redis(folder(), redis_login);
  // Both servers are checked before either is written to.
  mysql_ = std::make_unique<MysqlAdmin>(options.mysql ? *options.mysql : private_mysql_->address(), name_);
  mysql_->require_connections(options.mysqld.connections);
  if (options.needs_redis) {
    redis_ = std::make_unique<RedisWorkspace>(options.redis ? *options.redis : private_redis_->address(), name_);
  }
  workspace_ = std::make_unique<MysqlWorkspace>(*mysql_);
  schema_loader_ = std::make_unique<SchemaLoader>(*mysql_, *workspace_);
  if (options.needs_whole_schema) workspace_->claim_whole_schema(!options.database_is_in_use);
  if (!options.service_command.empty() || options.proxies.any()) prepare_service(options, mysqld.login, redis_login);
}

void Servers::prepare_service(const ServerOptions& options, const std::optional<LoopbackLogin>& mysql_login,
                              const std::optional<LoopbackLogin>& redis_login) {
  Address mysql = options.mysql.value_or(Address());
  if (mysql_login) {
    mysql = {
        .host = kLoopbackHost, .port = mysql_login->port, .user = kServiceAccount, .password = mysql_login->password};
    // After one login MySQL has the password in its cache. Drivers then need neither TLS nor the server's public key.
    const MysqlConnection first_login(mysql);
  }
  mysql.database = service_database();
  if (redis_login)
    service_redis_ = {
        .host = kLoopbackHost, .port = redis_login->port, .password = redis_login->password, .database = "0"};
  open_proxies(options, mysql);
  if (options.service_command.empty()) return;
  const std::optional<Address> redis =
      service_redis_ ? std::optional(through(proxies_.redis.get(), *service_redis_)) : std::nullopt;
  service_process_ = std::make_unique<ServiceProcess>(options.service_command, through(proxies_.mysql.get(), mysql),
                                                      redis, folder() / "service.log");
}

void Servers::open_proxies(const ServerOptions& options, const Address& mysql) {
  const ProxyPorts& ports = options.proxies;
  if (ports.mysql) proxies_.mysql = std::make_unique<Proxy>(Server::mysql, mysql, *ports.mysql, proxies_.traffic);
  if (!ports.redis) return;
  if (!service_redis_)
    throw InputError("redis_proxy needs --redis or STOCKBENCH_REDIS: the Redis that the service uses");
  proxies_.redis = std::make_unique<Proxy>(Server::redis, *service_redis_, *ports.redis, proxies_.traffic);
}

std::vector<ForeignKey> Servers::service_foreign_keys() {
  return foreign_keys_where(mysql_->connection(), "constraint_schema = " + sql_literal(service_database()));
}

std::string Servers::service_database() const {
  return service_uses_own_schema_ ? workspace_->address().database : mysql_->address().database;
}

void Servers::check_health() {
  for (PrivateServer* server : {private_mysql_.get(), private_redis_.get()}) {
    const std::string cause = server != nullptr ? server->cause_of_death() : "";
    if (!cause.empty()) throw EnvironmentError("{}", cause);
  }
  if (service_process_) service_process_->check_health();
  // InnoDB waits for ever on a full disk, and goes on answering pings.
  if (folder_ && fs::space(folder_->path()).available < (1 << 20)) {
    throw EnvironmentError("the disk that holds {} is full; set TMPDIR to use another folder",
                           folder_->path().string());
  }
  mysql_->connection().run("DO 0");
  if (redis_) redis_->admin().run({"PING"});
}

void Servers::reset_workspaces(const OpeningSchema& schema) {
  schema_loader_->reset_to(schema);
  if (redis_) redis_->start_run();
}

std::string Servers::interference() { return redis_ ? redis_->why_keys_may_be_lost() : ""; }

void Servers::restart_mysql() {
  private_mysql_->kill();
  private_mysql_->start();
  mysql_->reconnect();
  workspace_->select_schema();
}

void Servers::restart_redis() {
  private_redis_->kill();
  private_redis_->start();
  redis_->reconnect();
}

}  // namespace stockbench
