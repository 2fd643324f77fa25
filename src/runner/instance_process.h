#pragma once

#include "model/requests.h"
#include "workload/instance.h"

namespace stockbench {

enum class InstanceStart {
  with_the_race,
  as_replacement,  // for a killed instance, while the race is under way
};

// The life of one instance's process: open the connections, start the buyer threads, wait for the start, serve requests
// until there are none, and end once dismissed. It returns only after an error, which it leaves in the history.
int run_instance_process(const PreparedRun& run, const Requests& requests, History& history, size_t number,
                         InstanceStart start);

}  // namespace stockbench
