#include "results/environment.h"

namespace stockbench {

std::string Environment::server_and_version() const {
  return server + " " + server_version.substr(0, server_version.find('-'));
}

bool Environment::has_durable_commits() const {
  const auto flush = server_variables.find("innodb_flush_log_at_trx_commit");
  return flush != server_variables.end() && flush->second == "1";
}

}  // namespace stockbench
