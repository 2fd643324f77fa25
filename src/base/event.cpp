#include "base/event.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

namespace stockbench {
namespace {

int futex_scope(Event::Reach reach) { return reach == Event::Reach::threads ? FUTEX_PRIVATE_FLAG : 0; }

}  // namespace

void Event::raise() {
  const int operation = FUTEX_WAKE | futex_scope(reach_);  // read first: a woken waiter may destroy this
  raised_.store(1, std::memory_order_release);
  syscall(SYS_futex, &raised_, operation, INT_MAX, nullptr, nullptr, 0);
}

bool Event::wait(Time deadline) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(deadline.time_since_epoch());
  const timespec until{whole.count(), (deadline.time_since_epoch() - whole).count()};
  while (!raised()) {
    const long result = syscall(SYS_futex, &raised_, FUTEX_WAIT_BITSET | futex_scope(reach_), 0,
                                deadline == kNever ? nullptr : &until, nullptr, FUTEX_BITSET_MATCH_ANY);
    if (result != 0 && errno == ETIMEDOUT) return raised();
  }
  return true;
}

}  // namespace stockbench
