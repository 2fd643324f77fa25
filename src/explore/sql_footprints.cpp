#include "explore/sql_footprints.h"

#include <algorithm>

namespace stockbench {

// Below REPEATABLE READ, InnoDB unlocks each row of the primary key that does not match.
bool SqlFootprints::keeps_no_lock(const StatementFacts& statement, const SqlAnswer& answer) const {
  const bool found_nothing = answer.rows == 0 && !answer.failed && !answer.was_blocked;
  return isolation_ < Isolation::repeatable_read && statement.kind == StatementFacts::Kind::query &&
         statement.has_one_index && statement.always_reads_table && found_nothing;
}

Footprint SqlFootprints::locks_of(int64_t connection, const StatementFacts& statement, const SqlAnswer& answer) const {
  using enum Footprint::Mode;
  using LockMode = SqlStatement::LockMode;
  const bool reads_lock = isolation_ == Isolation::serializable && in_transaction(connection);
  Footprint locks;
  if (statement.lock_mode == LockMode::none && !reads_lock) return locks;
  const Footprint::Mode lasting_mode = statement.lock_mode == LockMode::exclusive ? write : read;
  const Footprint::Mode mode = keeps_no_lock(statement, answer) ? add : lasting_mode;
  // An insert that meets a row with its key takes a lock that can come to cover the gap.
  const bool met_duplicate = statement.inserts && (answer.failed || answer.was_blocked);
  for (const std::string& table : statement.tables) {
    if (statement.rows.empty() || met_duplicate) {
      locks.note(mode, {"lock", table});
      continue;
    }
    for (const std::string& row : statement.rows) locks.note(mode, {"lock", table, row});
    locks.note(statement.inserts ? add : read, {"gap", table});
  }
  return locks;
}

void SqlFootprints::note_plain_reads(int64_t connection, const StatementFacts& statement, Footprint& footprint) const {
  const bool reads_without_lock = statement.lock_mode == SqlStatement::LockMode::none || statement.has_subquery;
  if (statement.tables.empty() || !(reads_without_lock || writes_use_snapshot_)) return;
  const auto transaction = transactions_.find(connection);
  if (transaction != transactions_.end() && isolation_ >= Isolation::repeatable_read) {
    const bool reads_only_snapshot = transaction->second.has_snapshot && !writes_use_snapshot_;
    if (!reads_only_snapshot) footprint.note(Footprint::Mode::read, {"committed"});
    return;
  }
  for (const std::string& table : statement.tables) {
    footprint.note(Footprint::Mode::read, {"committed", table});
    if (isolation_ == Isolation::read_uncommitted) footprint.note(Footprint::Mode::read, {"lock", table});
  }
}

Footprint SqlFootprints::blocked(int64_t connection, const StatementFacts& statement) {
  Footprint footprint = locks_of(connection, statement, {.was_blocked = true});
  waits_[connection] = footprint;
  footprint.note(Footprint::Mode::write, {"waits"});
  note_plain_reads(connection, statement, footprint);
  if (statement.uses_named_locks) footprint.note(Footprint::Mode::write, {"named locks"});
  return footprint;
}

bool SqlFootprints::may_block(int64_t connection, const StatementFacts& statement) const {
  const Footprint wanted = locks_of(connection, statement, {.rows = 1});
  return statement.uses_named_locks || std::ranges::any_of(transactions_, [&](const auto& entry) {
           return entry.first != connection && entry.second.locks.conflicts_with(wanted);
         });
}

std::set<std::string> SqlFootprints::tables_changed(int64_t connection, const StatementFacts& statement) const {
  const bool commits = statement.kind == StatementFacts::Kind::commit && in_transaction(connection);
  return commits ? transactions_.at(connection).written : statement.written;
}

Footprint SqlFootprints::finished(int64_t connection, const StatementFacts& statement, const SqlAnswer& answer) {
  using Kind = StatementFacts::Kind;
  waits_.erase(connection);
  const Footprint locks = locks_of(connection, statement, answer);
  Footprint footprint = locks;
  note_plain_reads(connection, statement, footprint);
  if (statement.uses_named_locks) footprint.note(Footprint::Mode::write, {"named locks"});
  if (statement.kind == Kind::commit || !in_transaction(connection)) {
    for (const std::string& table : tables_changed(connection, statement)) {
      footprint.note(Footprint::Mode::add, {"committed", table});
    }
  }
  if (statement.kind == Kind::begin) transactions_[connection] = {};
  if (!in_transaction(connection)) return footprint;

  OpenTransaction& transaction = transactions_.at(connection);
  if (!keeps_no_lock(statement, answer)) transaction.locks.merge(locks);
  transaction.written.insert(statement.written.begin(), statement.written.end());
  const bool is_plain_read =
      statement.lock_mode == SqlStatement::LockMode::none && isolation_ == Isolation::repeatable_read;
  transaction.has_snapshot |= is_plain_read && statement.always_reads_table && answer.rows > 0;

  const bool ends = statement.kind == Kind::commit || statement.kind == Kind::rollback;
  // Some errors roll the transaction back.
  if (ends || statement.kind == Kind::savepoint || answer.failed) {
    footprint.merge(transaction.locks);
    const auto is_for_these_locks = [&](const auto& wait) { return wait.second.conflicts_with(transaction.locks); };
    if (std::ranges::any_of(waits_, is_for_these_locks)) footprint.note(Footprint::Mode::write, {"waits"});
  }
  if (ends) transactions_.erase(connection);
  return footprint;
}

}  // namespace stockbench
