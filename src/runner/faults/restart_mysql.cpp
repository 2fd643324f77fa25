// MySQL is killed, and goes through crash recovery.
#include "runner/fault.h"

namespace stockbench {
namespace {

const FaultRegistration kRestartMysql({
    .name = "restart-mysql",
    .strike = [](FaultSite& site) { site.servers().restart_mysql(); },
    .disconnects = Server::mysql,
    .restarts = Server::mysql,
});

}  // namespace
}  // namespace stockbench
