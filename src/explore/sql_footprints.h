#pragma once

#include "explore/footprint.h"
#include "explore/statement_facts.h"
#include "model/settings.h"

// The footprints of SQL statements, from InnoDB's rules.
//
//   resource             who uses it
//   lock/TABLE[/ROW]     a shared lock reads it, and an exclusive lock writes it. A lock that is given up at once adds
//   to it gap/TABLE            a lock by key reads it, as the row may be missing. An insert by key adds to it
//   committed/TABLE      a plain read reads it. A COMMIT adds to it for each table that the transaction wrote
//   waits                a statement that blocks writes it, since the last wait of a cycle can decide the victim. So
//                        does the release of a lock that is waited for, since the last release lets the waiter go
//
// COMMIT and ROLLBACK use every lock of their transaction again, because they release it. At REPEATABLE READ the first
// plain read takes a snapshot of all tables, and later plain reads use nothing.
//
// Example, at REPEATABLE READ:
//
//   SELECT remain FROM stock WHERE id = 1        reads committed
//   INSERT INTO orders VALUES (7, ...)           writes lock/orders/7, adds to gap/orders
//   UPDATE stock SET remain = 0 WHERE id = 1     writes lock/stock/1, reads gap/stock
//   COMMIT                                       those four again, and adds to committed/orders and committed/stock
//
// Another buyer's INSERT of order 8 conflicts with none of these. Its SELECT conflicts only with the COMMIT.

namespace stockbench {

// How a statement ended.
struct SqlAnswer {
  int64_t rows = 0;  // returned or matched
  bool failed = false;
  bool was_blocked = false;
};

// It follows each connection's transaction through one schedule.
class SqlFootprints {
 public:
  // With MariaDB's innodb_snapshot_isolation, `writes_use_snapshot`.
  SqlFootprints(Isolation isolation, bool writes_use_snapshot)
      : isolation_(isolation), writes_use_snapshot_(writes_use_snapshot) {}

  // Of a statement that was sent, and waits for a lock.
  Footprint blocked(int64_t connection, const StatementFacts& statement);
  Footprint finished(int64_t connection, const StatementFacts& statement, const SqlAnswer& answer);

  bool in_transaction(int64_t connection) const { return transactions_.contains(connection); }
  bool may_block(int64_t connection, const StatementFacts& statement) const;
  // The tables in which the statement can change what other buyers see.
  std::set<std::string> tables_changed(int64_t connection, const StatementFacts& statement) const;

 private:
  struct OpenTransaction {
    Footprint locks;
    std::set<std::string> written;
    bool has_snapshot = false;
  };

  bool keeps_no_lock(const StatementFacts& statement, const SqlAnswer& answer) const;
  Footprint locks_of(int64_t connection, const StatementFacts& statement, const SqlAnswer& answer) const;
  void note_plain_reads(int64_t connection, const StatementFacts& statement, Footprint& footprint) const;

  Isolation isolation_;
  bool writes_use_snapshot_;
  std::map<int64_t, OpenTransaction> transactions_;
  std::map<int64_t, Footprint> waits_;  // by connection, the locks that its blocked statement wants
};

}  // namespace stockbench
