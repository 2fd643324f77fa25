#pragma once

#include "results/environment.h"
#include "servers/servers.h"

namespace stockbench {

// A small fixed job that tells a slower machine from a slower strategy: a round trip, a durable commit (unless the
// database is a service's own), and arithmetic on every core at once.
Probe probe_machine(Servers& servers, bool may_write);

// Versions, cores and durability settings.
Environment describe_environment(Servers& servers, const ServerOptions& options, const std::string& command);

// As sched(7) names it, such as SCHED_BATCH.
std::string scheduling_policy_name(int policy);

}  // namespace stockbench
