#pragma once

#include "scenario/service.h"
#include "workload/workload.h"

namespace stockbench {

// Buyers that ask the service over HTTP. It opens their connections. The service must outlive it.
std::unique_ptr<Application> make_service_application(const Service& service, const Settings& settings);

}  // namespace stockbench
