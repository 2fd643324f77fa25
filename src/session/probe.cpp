#include "session/probe.h"

#include <fmt/chrono.h>
#include <sched.h>
#include <sys/utsname.h>

#include <fstream>
#include <thread>

#include "base/random.h"
#include "base/text.h"
#include "base/version.h"
#include "results/statistics.h"

namespace stockbench {
namespace {

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

template <class Job>
double median_millis(int times, Job job) {
  std::vector<double> samples;
  for (int done = 0; done < times; ++done) {
    const Time start = Clock::now();
    job();
    samples.push_back(in_millis(Clock::now() - start));
  }
  return median(samples);
}

// It ends when the slowest core does, so a neighbour on any core shows.
void compute_on_every_core() {
  std::atomic<uint64_t> sink{0};
  std::vector<std::jthread> threads;
  for (int core = 0; core < usable_cores(); ++core) {
    threads.emplace_back([&] {
      uint64_t bits = 0;
      for (int round = 0; round < 1'500'000; ++round) bits = Random(bits, 0).next();
      sink += bits;
    });
  }
}

Json processor_name() {
  std::ifstream about("/proc/cpuinfo");
  for (std::string line; std::getline(about, line);) {
    if (line.starts_with("model name")) return trimmed(line.substr(line.find(':') + 1));
  }
  return nullptr;
}

}  // namespace

Json probe_machine(Servers& servers, bool may_write) {
  MysqlConnection& admin = servers.mysql().admin();
  std::optional<double> commit;
  if (may_write) {
    servers.empty_workspaces();
    const std::string table = servers.mysql().create_table("probe", "id INT PRIMARY KEY, count INT NOT NULL");
    admin.run("INSERT INTO " + table + " VALUES (1, 0)");
    commit = median_millis(60, [&] { admin.run("UPDATE " + table + " SET count = count + 1 WHERE id = 1"); });
  }
  return {{"round_trip_ms", measured(median_millis(200, [&] { admin.run("DO 0"); }))},
          {"commit_ms", measured(commit)},
          {"cpu_ms", measured(median_millis(3, compute_on_every_core))}};
}

Json describe_environment(Servers& servers, const ServerOptions& options, const std::string& command) {
  utsname system{};
  uname(&system);
  MysqlWorkspace& mysql = servers.mysql();
  const auto redis = servers.has_redis() ? servers.redis().version() : std::nullopt;
  const bool encrypted = !mysql.admin().run("SHOW SESSION STATUS LIKE 'Ssl_cipher'").text(0, 1).empty();
  Json environment = {{"stockbench_version", kVersion},
                      {"build_type", kBuildType},
                      {"started_at", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)))},
                      {"command", command},
                      {"system", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
                      {"processor", processor_name()},
                      {"cores", usable_cores()},
                      {"server", mysql.is_mariadb() ? "MariaDB" : "MySQL"},
                      {"server_version", mysql.variables().at("version")},
                      {"server_is_private", servers.mysql_is_private()},
                      {"transport", !mysql.server().socket.empty() ? "socket"
                                    : encrypted                    ? "TLS"
                                                                   : "TCP"},
                      {"mysqld_options", fmt::to_string(fmt::join(options.mysqld.options, " "))},
                      {"redis_version", redis ? Json(*redis) : Json()}};
  for (const auto& [name, value] : mysql.variables()) {
    if (name != "version") environment[name] = value;
  }
  environment["probes"] = Json::array();
  return environment;
}

}  // namespace stockbench
