// The instance gets SIGKILL, and a new one takes its place.
#include "runner/fault.h"

namespace stockbench {
namespace {

const FaultRegistration kKillInstance({
    .name = "kill-instance",
    .strike = [](FaultSite& site) { site.replace_instance(); },
});

}  // namespace
}  // namespace stockbench
