#include "workload/deadlock_cause.h"

#include <algorithm>

#include "store/sql_statement.h"

namespace stockbench {
namespace {

using LockMode = SqlStatement::LockMode;

// What the victim held in the table for which it was waiting.
struct HeldLocks {
  bool same_row_shared = false;
  bool through_foreign_key = false;  // an insert into a child table took a shared lock
  bool another_row = false;
  bool later_row = false;
  bool any_exclusive = false;
};

LockMode lock_mode_of(const SqlStatement& statement, const Settings& settings) {
  const bool reads_lock = settings.isolation == Isolation::serializable;
  return reads_lock ? std::max(statement.lock_mode(), LockMode::shared) : statement.lock_mode();
}

bool references(const RunContext& run, std::string_view child, std::string_view parent) {
  return std::ranges::any_of(run.foreign_keys,
                             [&](const auto& key) { return key.first == child && key.second == parent; });
}

// "id=10" is after "id=9".
bool is_after(const std::string& row, const std::string& other) {
  return row.size() != other.size() ? row.size() > other.size() : row > other;
}

HeldLocks locks_held(std::span<const std::string> finished, const SqlStatement& wanted, const RunContext& run) {
  HeldLocks held;
  const std::string wanted_row = wanted.row();
  for (const std::string& text : finished) {
    const SqlStatement statement(text);
    const LockMode mode = lock_mode_of(statement, run.settings);
    if (statement.inserts()) {
      held.through_foreign_key |= references(run, statement.table(), wanted.table());
    } else if (statement.table() == wanted.table() && mode != LockMode::none) {
      const std::string row = statement.row();
      held.same_row_shared |= row == wanted_row && mode == LockMode::shared;
      held.another_row |= row != wanted_row;
      held.later_row |= is_after(row, wanted_row);
      held.any_exclusive |= mode == LockMode::exclusive;
    }
  }
  return held;
}

}  // namespace

DeadlockCause deadlock_cause(std::span<const std::string> finished, std::string_view waiting, const RunContext& run) {
  const SqlStatement wanted(waiting);
  if (wanted.uses_named_locks()) return DeadlockCause::lock_order;  // only another named lock can close that cycle
  if (wanted.inserts()) return DeadlockCause::other;

  const LockMode mode = lock_mode_of(wanted, run.settings);
  const HeldLocks held = locks_held(finished, wanted, run);
  if (held.same_row_shared && mode == LockMode::exclusive) return DeadlockCause::shared_upgrade;
  // Shared locks do not wait for each other, so this one stood behind another buyer's upgrade.
  if (held.another_row && !held.any_exclusive && mode == LockMode::shared) return DeadlockCause::shared_upgrade;
  if (held.later_row) return DeadlockCause::lock_order;
  if (held.through_foreign_key) return DeadlockCause::foreign_key;
  // The victim locked its rows in rising order. Its rival can have done otherwise only if items are not sorted.
  const bool all_are_sorted = run.settings.items > 1 && run.settings.item_order == ItemOrder::sorted;
  return held.another_row && !all_are_sorted ? DeadlockCause::lock_order : DeadlockCause::other;
}

}  // namespace stockbench
