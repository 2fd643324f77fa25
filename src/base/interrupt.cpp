#include "base/interrupt.h"

#include <poll.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "base/errors.h"

namespace stockbench {
namespace {

std::atomic<bool> interrupt_seen{false};

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupt_seen = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // nohup keeps its meaning
  std::signal(SIGPIPE, SIG_IGN);                                                     // hiredis does not suppress it
  std::signal(SIGXFSZ, SIG_IGN);  // a write past `ulimit -f` then fails like one to a full disk
}

bool interrupted() { return interrupt_seen; }

void throw_if_interrupted() {
  if (interrupted()) throw Interrupted();
}

void pause_unless_interrupted(Nanos pause) {
  std::this_thread::sleep_for(pause);
  throw_if_interrupted();
}

void wait_for_input(int descriptor) {
  for (pollfd input{descriptor, POLLIN, 0}; poll(&input, 1, 100) <= 0;) throw_if_interrupted();
}

}  // namespace stockbench
