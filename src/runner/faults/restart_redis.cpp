// Redis is killed, and comes back from a snapshot taken before the race, as one in production does from its last.
#include "runner/fault.h"

namespace stockbench {
namespace {

std::string explain_lost_writes(const Counters& totals) {
  if (totals.redis_commands == 0) return "";
  return "Redis restarted and went back to its last snapshot, so it forgot the sales since then. Keep the count in "
         "the same transaction as the order.";
}

const FaultRegistration kRestartRedis({
    .name = "restart-redis",
    .prepare = [](Servers& servers) { servers.redis().admin().run({"SAVE"}); },
    .strike = [](FaultSite& site) { site.servers().restart_redis(); },
    .disconnects = Server::redis,
    .restarts = Server::redis,
    .explain = explain_lost_writes,
});

}  // namespace
}  // namespace stockbench
