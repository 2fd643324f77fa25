#pragma once

#include "workload/buyer.h"

namespace stockbench {

// For an unlock or a refund, which cannot change the request's answer. False if it failed. A lost connection is a part
// of the race. Any other error, such as a missing right, ends the command: the strategy would be blamed for it.
template <class Action>
bool try_to_clean_up(Buyer& buyer, Action action) noexcept {
  try {
    action();
    return true;
  } catch (const StoreError& error) {
    const bool is_temporary =
        error.kind() == StoreError::Kind::connection || error.kind() == StoreError::Kind::pool_timeout;
    if (!is_temporary) buyer.history().messages->fail(error);
  } catch (const std::exception& error) {
    buyer.history().messages->fail(error);
  }
  return false;
}

}  // namespace stockbench
