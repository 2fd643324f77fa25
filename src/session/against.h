#pragma once

#include "session/saver.h"
#include "session/session.h"

namespace stockbench {

// Runs each cell in turns with its base. Returns the index of each run's cell.
std::vector<size_t> run_against(const Plan& plan, const SessionOptions& options, Servers& servers, Saver& saver,
                                Result& result);

}  // namespace stockbench
