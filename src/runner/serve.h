#pragma once

#include "shop/buyer.h"

namespace stockbench {

// Takes one request from its arrival to its recorded answer, retrying as the settings allow.
// Throws an error that is not the request's own, such as a mistake in a script.
void serve(Buyer& buyer, const Requests& requests, RequestId id, Nanos arrival);

// Inside a catch block: leaves the current exception for whoever watches the run.
void report_fatal(Control& control);

}  // namespace stockbench
