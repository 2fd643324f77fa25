#pragma once

#include "base/json.h"
#include "model/witness.h"

namespace stockbench {

// The list of steps, as `explore` prints it and a result stores it.
Json events_json(const std::vector<ScheduleEvent>& events);
// Throws InputError.
std::vector<ScheduleEvent> read_events(const Json& stored);

}  // namespace stockbench
