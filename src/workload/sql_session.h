#pragma once

#include "workload/attempt.h"
#include "workload/delayed_commits.h"

namespace stockbench {

// A buyer's statements and transactions. Each statement is a step. Failures throw StoreError.
class SqlSession {
 public:
  // A connection from either pool, until it is destroyed.
  class Lease {
   public:
    Lease() = default;
    // `held` is counted up meanwhile, unless it is null.
    Lease(MysqlPool::Lease connection, int* held);

    explicit operator bool() const { return connection_ != nullptr; }
    MysqlConnection& operator*() const { return *connection_; }
    MysqlConnection* operator->() const { return connection_.get(); }

   private:
    struct CountDown {
      void operator()(int* held) const { --*held; }
    };

    MysqlPool::Lease connection_;
    std::unique_ptr<int, CountDown> held_;
  };

  SqlSession(Instance& instance, StepContext& steps, Attempt& attempt)
      : instance_(instance), steps_(steps), attempt_(attempt), delayed_commits_(steps) {}

  // A transaction holds a pooled connection from BEGIN to its end.
  void begin();
  // Inside a transaction: another one, on a second connection. Its end returns to the first.
  void begin_inner();
  void commit();
  void rollback() noexcept;
  // Rolls back and begins again on the same connection, which others may be waiting for.
  void restart_transaction();
  bool in_transaction() const { return in_transaction_; }
  size_t open_transactions() const { return outer_.size() + (in_transaction_ ? 1 : 0); }
  // After a connection was lost, others in the pool may be too. Until this is switched off, each is tried before use.
  void set_tests_connections(bool tests) { tests_connections_ = tests; }

  // Outside a transaction, each of these borrows a connection and commits by itself.
  SqlResult query(const std::string& statement, ResultDetail detail = ResultDetail::values);
  SqlResult query_locking(const std::string& statement, ResultDetail detail = ResultDetail::values);
  // The attempt's first write is where `work` and `stall` are spent.
  SqlResult write(const std::string& statement, ResultDetail detail = ResultDetail::values);

  // From now on every statement goes on one connection, in or out of a transaction.
  void pin_connection();
  // Ends that, outside a transaction. The lease is empty if no connection was pinned.
  Lease unpin_connection();

  // For statements that are no part of the request's own writes, such as those of a lock.
  Lease borrow(MysqlPool& pool);
  SqlResult send(MysqlConnection& connection, const std::string& statement, Phase phase,
                 Step::Order order = Step::Order::matters, ResultDetail detail = ResultDetail::values);

 private:
  struct OuterTransaction {
    Lease connection;
    bool pinned;
  };

  SqlResult run(const std::string& statement, Phase phase, ResultDetail detail);
  void count_deadlock(MysqlConnection& connection, const std::string& statement);
  void end_transaction();

  Instance& instance_;
  StepContext& steps_;
  Attempt& attempt_;
  DelayedCommits delayed_commits_;
  int held_from_main_pool_ = 0;
  Lease connection_;  // during a transaction, or while it is pinned
  bool in_transaction_ = false;
  bool pinned_ = false;
  bool tests_connections_ = false;
  std::vector<OuterTransaction> outer_;
};

// Rolls back unless it was committed.
class Transaction {
 public:
  explicit Transaction(SqlSession& session) : session_(session) { session.begin(); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { session_.rollback(); }

  void commit() { session_.commit(); }

 private:
  SqlSession& session_;
};

}  // namespace stockbench
