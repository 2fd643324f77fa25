#pragma once

#include <optional>
#include <string>
#include <vector>

namespace stockbench {

// Lets a script say `stock` where the table is `<prefix>stock`, which keeps it away from a real table of that name.
// Throws StoreError for a statement that would change any table but the run's own.
std::string with_table_prefix(std::string_view statement, const std::string& prefix,
                              const std::vector<std::string>& tables);

// The name in a CREATE TABLE.
std::optional<std::string> table_created_by(std::string_view statement);

}  // namespace stockbench
