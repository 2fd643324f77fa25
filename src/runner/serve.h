#pragma once

#include "shop/buyer.h"

namespace stockbench {

// Takes one request from its arrival to its recorded answer, retrying as the settings allow.
// Throws an error that is not the request's own, such as a mistake in a script.
// False if another thread had already started it.
bool serve(Buyer& buyer, const Requests& requests, RequestId id, Nanos arrival);

}  // namespace stockbench
