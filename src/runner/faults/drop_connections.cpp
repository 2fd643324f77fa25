// MySQL ends all of the run's own sessions.
#include "runner/fault.h"

namespace stockbench {
namespace {

const FaultRegistration kDropConnections({
    .name = "drop-connections",
    .strike = [](FaultSite& site) { site.servers().mysql().kill_sessions(); },
    .disconnects = Server::mysql,
});

}  // namespace
}  // namespace stockbench
