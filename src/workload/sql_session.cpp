#include "workload/sql_session.h"

#include "base/assert.h"
#include "store/sql_statement.h"
#include "workload/deadlock_cause.h"

namespace stockbench {

SqlSession::Lease::Lease(MysqlPool::Lease connection, int* held) : connection_(std::move(connection)), held_(held) {
  if (held != nullptr) ++*held;
}

SqlSession::Lease SqlSession::borrow(MysqlPool& pool) {
  const bool is_main_pool = &pool == &instance_.pool();
  const auto before_waiting = [&] {
    if (is_main_pool && held_from_main_pool_ > 0) attempt_.record().set(Flag::starved);
  };
  MysqlPool::Lease connection = pool.take(steps_, before_waiting);
  // The pool replaces a broken connection when it is next taken.
  for (int64_t tries = 0; tests_connections_ && tries < instance_.settings().pool; ++tries) {
    if (succeeds([&] { connection->run("DO 0"); })) break;
    connection.reset();
    connection = pool.take(steps_, before_waiting);
  }
  return {std::move(connection), is_main_pool ? &held_from_main_pool_ : nullptr};
}

SqlResult SqlSession::send(MysqlConnection& connection, const std::string& statement, Phase phase, Step::Order order,
                           ResultDetail detail) {
  ActiveStep step(
      steps_,
      {.kind = Step::Kind::sql, .phase = phase, .text = statement, .order = order, .connection = connection.id()});
  try {
    Interceptor* search = instance_.interceptor();
    const bool is_in_transaction = in_transaction_ && &connection == &*connection_;
    const auto place = is_in_transaction ? DelayedCommits::Place::in_transaction : DelayedCommits::Place::alone;
    SqlResult result = search != nullptr ? search->run_sql(steps_, connection, detail)
                                         : delayed_commits_.run(connection, statement, detail, place);
    const bool result_is_of_interest = order == Step::Order::matters && phase != Phase::commit;
    if (result_is_of_interest && step.is_watched()) step.set_result(result.summary());
    return result;
  } catch (const StoreError& error) {
    if (error.kind() == StoreError::Kind::deadlock) {
      step.set_deadlock_victim();
      count_deadlock(connection, statement);
    } else {
      step.set_result(error.what());
    }
    throw;
  }
}

void SqlSession::count_deadlock(MysqlConnection& connection, const std::string& statement) {
  const MysqlConnection& holder_of_locks = in_transaction_ ? *connection_ : connection;
  ++steps_.counters().deadlocks_on(deadlock_cause(holder_of_locks.remembered(), statement, instance_.run()));
}

SqlResult SqlSession::run(const std::string& statement, Phase phase, ResultDetail detail) {
  const Lease borrowed = connection_ ? Lease() : borrow(instance_.pool());
  MysqlConnection& connection = connection_ ? *connection_ : *borrowed;
  try {
    SqlResult result = send(connection, statement, phase, Step::Order::matters, detail);
    if (in_transaction_) connection.remember(statement);
    return result;
  } catch (const StoreError&) {
    // A procedure that fails leaves its own transaction open, and the connection's next borrower would be inside it.
    const bool may_be_open = !in_transaction_ && !connection.broken() && SqlStatement(statement).calls_procedure();
    if (may_be_open) succeeds([&] { connection.run("ROLLBACK"); });
    throw;
  }
}

void SqlSession::begin() {
  STOCKBENCH_ASSERT(!in_transaction_);
  Lease connection = connection_ ? std::move(connection_) : borrow(instance_.pool());
  send(*connection, "BEGIN", Phase::sql, Step::Order::irrelevant);
  connection_ = std::move(connection);
  in_transaction_ = true;
}

void SqlSession::begin_inner() {
  STOCKBENCH_ASSERT(in_transaction_);
  Lease connection = borrow(instance_.pool());
  send(*connection, "BEGIN", Phase::sql, Step::Order::irrelevant);
  outer_.push_back({std::move(connection_), pinned_});
  connection_ = std::move(connection);
  pinned_ = false;
}

void SqlSession::end_transaction() {
  connection_->forget();
  if (!outer_.empty()) {
    connection_ = std::move(outer_.back().connection);
    pinned_ = outer_.back().pinned;
    outer_.pop_back();
    return;
  }
  in_transaction_ = false;
  if (!pinned_) connection_ = {};
  attempt_.note_transaction_end();
}

void SqlSession::commit() {
  STOCKBENCH_ASSERT(in_transaction_);
  attempt_.offer_to_fault();
  attempt_.note_commit_sent();
  try {
    send(*connection_, "COMMIT", Phase::commit);
  } catch (const StoreError& error) {
    const bool rolled_back = error.kind() == StoreError::Kind::deadlock || error.kind() == StoreError::Kind::conflict;
    if (rolled_back) attempt_.note_commit_refused();
    throw;
  }
  end_transaction();
}

void SqlSession::rollback() noexcept {
  if (!in_transaction_) return;
  const bool rolled_back = !connection_->broken() && succeeds([&] { send(*connection_, "ROLLBACK", Phase::commit); });
  if (!rolled_back) connection_->discard();
  end_transaction();
}

void SqlSession::restart_transaction() {
  STOCKBENCH_ASSERT(in_transaction_);
  send(*connection_, "ROLLBACK", Phase::commit);
  connection_->forget();
  attempt_.note_transaction_end();
  send(*connection_, "BEGIN", Phase::sql, Step::Order::irrelevant);
}

void SqlSession::pin_connection() {
  if (!connection_) connection_ = borrow(instance_.pool());
  pinned_ = true;
}

SqlSession::Lease SqlSession::unpin_connection() {
  STOCKBENCH_ASSERT(!in_transaction_);
  pinned_ = false;
  return std::move(connection_);
}

SqlResult SqlSession::query(const std::string& statement, ResultDetail detail) {
  attempt_.note_read();
  if (in_transaction_ && instance_.settings().isolation == Isolation::repeatable_read) attempt_.note_snapshot();
  return run(statement, Phase::sql, detail);
}

SqlResult SqlSession::query_locking(const std::string& statement, ResultDetail detail) {
  attempt_.note_read();
  SqlResult result = run(statement, Phase::lock, detail);
  attempt_.note_lock(Flag::held_server_lock);
  return result;
}

SqlResult SqlSession::write(const std::string& statement, ResultDetail detail) {
  attempt_.spend_work();
  // A write with no read before it is in its critical section only afterwards, on the way to COMMIT.
  if (attempt_.has_read() || !in_transaction_) attempt_.offer_to_fault();
  if (!in_transaction_) attempt_.note_commit_sent();
  return run(statement, Phase::sql, detail);
}

}  // namespace stockbench
