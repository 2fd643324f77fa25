#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

// Reads the LATEST DETECTED DEADLOCK section of SHOW ENGINE INNODB STATUS, as MySQL and MariaDB write it.

namespace stockbench {

// Without its dumps of rows. It is empty if there is none, or if it is about other clients of the server.
std::string own_deadlock_report(const std::string& status, const std::function<bool(int64_t)>& is_own_connection);

enum class ReportedCause { gap_lock, shared_upgrade, lock_order };

// Nothing if the locks in the report show none of these.
std::optional<ReportedCause> cause_in_report(const std::string& report);

}  // namespace stockbench
