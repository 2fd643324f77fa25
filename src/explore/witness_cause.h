#pragma once

#include "explore/replay.h"

namespace stockbench {

// Adds the cause that its steps show to its findings. If they show none, it adds nothing.
void add_cause(Counterexample& example, Explorer& explorer, Time deadline);

}  // namespace stockbench
