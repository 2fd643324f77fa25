#pragma once

#include "scenario/service.h"
#include "workload/workload.h"

namespace stockbench {

// What stands in the place of a strategy's name for a service.
inline constexpr std::string_view kServiceWorkloadName = "http";

// The user's own running service. Without one, the workload can be described but not run.
WorkloadRef make_service_workload(std::optional<Service> service);

}  // namespace stockbench
