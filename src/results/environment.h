#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace stockbench {

// The times of small fixed jobs. They tell a slower machine from a slower strategy.
struct Probe {
  std::optional<double> round_trip_ms;
  std::optional<double> commit_ms;
  std::optional<double> cpu_ms;
};

// Where a result was made.
struct Environment {
  std::string stockbench_version;
  std::string build_type;
  std::string started_at;
  std::string command;
  std::string system;
  std::optional<std::string> processor;
  int64_t cores = 1;
  std::optional<double> cpu_limit;
  std::optional<std::string> scheduling_policy;
  std::string server;
  std::string server_version;
  bool server_is_private = false;
  std::string transport;
  std::string mysqld_options;
  std::optional<std::string> redis_server;
  std::optional<std::string> redis_version;
  std::optional<std::string> proxy;  // the servers that a service reached through one, as in "MySQL and Redis"
  bool ended_early = false;          // the command had not finished when this was saved
  std::map<std::string, std::string> server_variables;
  std::vector<Probe> probes;  // one for each round, if there are several

  // "MySQL 8.4.2"
  std::string server_and_version() const;
  bool has_durable_commits() const;
  bool is_debug_build() const { return build_type == "Debug"; }
};

}  // namespace stockbench
