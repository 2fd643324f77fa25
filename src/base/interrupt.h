#pragma once

#include "base/clock.h"

namespace stockbench {

// Ctrl-C, SIGTERM and SIGHUP only set a flag, so that servers and tables are removed by ordinary unwinding.
void catch_interrupts();
bool interrupted();
void throw_if_interrupted();
// Sleeps briefly between two looks at something slow, then throws if the user has given up.
void pause_unless_interrupted(Nanos pause);

// Blocks until the descriptor is readable, or throws if the user gives up first.
void wait_for_input(int descriptor);

}  // namespace stockbench
