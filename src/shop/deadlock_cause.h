#pragma once

#include <span>
#include <string>

#include "history/counters.h"
#include "shop/shop.h"

namespace stockbench {

// The row locks that a statement takes, read from its text so that users' SQL is treated like our own.
struct Footprint {
  enum class Mode { none, shared, exclusive };

  std::string verb;
  std::string table;
  std::string row;  // its WHERE clause's first `column = value`; empty if there is none
  Mode mode = Mode::none;
  bool named_lock = false;

  bool inserts() const { return verb == "insert" || verb == "replace"; }
  bool writes() const { return inserts() || verb == "update" || verb == "delete"; }
  static Footprint of(std::string_view statement);
};

// From the statements that the victim's transaction had finished, and the one in which it was chosen.
DeadlockCause deadlock_cause(std::span<const std::string> finished, std::string_view waiting, const Shop& shop);

}  // namespace stockbench
