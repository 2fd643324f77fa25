#pragma once

#include "base/json.h"
#include "servers/servers.h"

namespace stockbench {

// A small fixed job that tells a slower machine from a slower strategy: a round trip, a durable commit (unless the
// database is a service's own), and arithmetic on every core at once.
Json probe_machine(Servers& servers, bool may_write);

// Versions, cores and durability settings.
Json describe_environment(Servers& servers, const ServerOptions& options, const std::string& command);

}  // namespace stockbench
