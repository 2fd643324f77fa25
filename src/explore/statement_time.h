#pragma once

#include <optional>
#include <set>

#include "base/clock.h"
#include "store/sql_statement.h"

// The places where a statement speaks of time.

namespace stockbench {

// How long a pause must be to end each hold that the statement names, as in NOW() + INTERVAL 10 MINUTE.
std::set<Nanos> hold_lengths(const SqlStatement& statement);
// The sum of its SLEEP(seconds).
Nanos time_slept(const SqlStatement& statement);
// Of its GET_LOCK, if that is a positive number.
std::optional<Nanos> named_lock_timeout(const SqlStatement& statement);

enum class LockWait { unlimited, none };
// The statement without what follows the real clock: SYSDATE() is NOW(), SLEEP takes no time, and GET_LOCK has the
// given wait in place of its timeout.
std::string on_virtual_clock(const SqlStatement& statement, LockWait named_lock_wait);

}  // namespace stockbench
