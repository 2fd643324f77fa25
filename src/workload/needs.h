#pragma once

#include <optional>

#include "model/proxy_ports.h"
#include "model/request.h"

namespace stockbench {

// What a workload asks of the servers and of this process, for one cell's settings.
struct Needs {
  int64_t connections_per_buyer = 1;  // the most that a buyer holds at once from the main MySQL pool
  bool lock_pool = false;             // a second MySQL pool
  bool redis = false;
  int64_t files_per_buyer = 0;  // besides those of the pools
  size_t stack_bytes = size_t{256} << 10;
  bool background = false;  // each instance has a background job
  PartSales part_sales = PartSales::never;
  std::optional<Nanos> lease = {};  // how long its locks live if they are not released or renewed

  bool interchangeable_buyers = false;  // the id of a request or a user changes nothing that a buyer does
  bool reads_user = false;              // it may look at a request's user even with no per-user limit
  bool declares_redis_keys = false;     // each EVAL lists every key that it uses

  bool whole_schema = false;  // its SQL names tables without the run's prefix
  bool table_files = false;   // some table may need a tablespace of its own
  // Another program does the work, on the tables of the URL's database. Only a proxy sees its statements.
  bool external = false;
  int64_t service_addresses = 0;  // the different hosts and ports among its URLs
  ProxyPorts proxies = {};
  bool resets_service_redis = false;

  // A script or a service. Its set-up and its checks may rely on the stock that was given.
  bool runs_user_code() const { return whole_schema || external; }
};

// The threads of an instance that can hold connections at once: buyers, their second deliveries, a background job.
int64_t clients_of(const Settings& settings, const Needs& needs, size_t instance);

// How many connections an instance opens: never more than its buyers could use at once.
struct PoolSizes {
  int64_t mysql = 0;
  int64_t locks = 0;
  int64_t redis = 0;

  static PoolSizes of(const Settings& settings, const Needs& needs, size_t instance);
};

// MySQL connections over all instances.
int64_t connections_needed(const Settings& settings, const Needs& needs);
// Raises the limit on open files as far as it goes, and throws EnvironmentError if that is too few.
void require_open_files(const Settings& settings, const Needs& needs);

}  // namespace stockbench
