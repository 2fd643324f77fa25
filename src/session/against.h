#pragma once

#include "session/rounds.h"

namespace stockbench {

// Runs each cell in turns with its base.
CellsOfRuns run_against(const Plan& plan, const SessionOptions& options, Servers& servers, Saver& saver,
                        Result& result);

}  // namespace stockbench
