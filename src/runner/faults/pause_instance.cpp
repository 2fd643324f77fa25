// The instance stops for longer than its lease, as in a long garbage collection, and then goes on.
#include <csignal>

#include "runner/fault.h"

namespace stockbench {
namespace {

void pause_instance(FaultSite& site) {
  const std::optional<Nanos> lease = site.run().needs.lease;
  const Nanos pause = lease ? *lease * 3 / 2 + 200ms : 1s;
  Child& instance = site.instance();
  instance.signal(SIGSTOP);
  site.end_after(pause, [&instance] { instance.signal(SIGCONT); });
}

const FaultRegistration kPauseInstance({
    .name = "pause-instance",
    .strike = pause_instance,
    .disconnects = Server::redis,  // a long pause makes the instance's own waits for Redis time out
    .only_in_its_instance = true,
});

}  // namespace
}  // namespace stockbench
