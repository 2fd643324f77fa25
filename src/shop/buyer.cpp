#include "shop/buyer.h"

#include "shop/deadlock_cause.h"

namespace stockbench {

Buyer::Buyer(Instance& instance, size_t thread)
    : instance_(instance),
      steps_(instance.history(), thread, settings().rtt, instance.scheduler()),
      jitter_(static_cast<uint64_t>(settings().seed), ~thread) {}

void Buyer::take_on(const Request& request) {
  request_ = request;
  stalled_ = false;
  steps_.serve(request.id);
}

void Buyer::start_attempt() {
  attempt_ = {};
  record().decided = instance_.history().elapsed();
}

MysqlPool::Lease Buyer::borrow(MysqlPool& pool) {
  const bool holds_one = in_transaction() || record().has(Flag::held_server_lock);
  const bool may_starve = settings().lock_pool == LockPool::shared && holds_one;
  if (may_starve && pool.exhausted()) record().set(Flag::starved);
  try {
    return pool.take(steps_);
  } catch (const StoreError& error) {
    if (may_starve && error.kind() == StoreError::Kind::pool_timeout) record().set(Flag::starved);
    throw;
  }
}

SqlResult Buyer::send(MysqlConnection& connection, const std::string& statement, Phase phase, bool shared) {
  ActiveStep step(steps_, {Step::Kind::sql, phase, statement, shared, connection.id()});
  try {
    SqlResult result = described_ ? connection.run_described(statement) : connection.run(statement);
    if (shared && phase != Phase::commit && step.watched()) step.set_result(result.summary());
    return result;
  } catch (const StoreError& error) {
    const bool deadlock = error.kind() == StoreError::Kind::deadlock;
    step.set_result(deadlock ? std::string(kDeadlockVictim) : error.what());
    if (deadlock) {
      const DeadlockCause cause =
          deadlock_cause((in_transaction() ? *connection_ : connection).remembered(), statement, shop());
      ++steps_.counters().deadlocks[static_cast<size_t>(cause)];
    }
    throw;
  }
}

SqlResult Buyer::run(const std::string& statement, Phase phase) {
  if (kept_) return send(*kept_, statement, phase);
  if (!in_transaction()) return send(*borrow(instance_.pool()), statement, phase);
  SqlResult result = send(*connection_, statement, phase);
  connection_->remember(statement);
  return result;
}

void Buyer::begin() {
  MysqlPool::Lease connection = kept_ ? std::move(kept_) : borrow(instance_.pool());
  send(*connection, "BEGIN", Phase::sql, false);
  connection_ = std::move(connection);
}

void Buyer::keep_session() {
  keeps_session_ = true;
  if (!in_transaction() && !kept_) kept_ = borrow(instance_.pool());
}

int64_t Buyer::leave_session() noexcept {
  keeps_session_ = false;
  const MysqlPool::Lease session = std::move(kept_);
  int64_t held = 0;
  const auto release = [&] {
    const ActiveStep step(steps_, {Step::Kind::sql, Phase::lock, "SELECT RELEASE_ALL_LOCKS()", false, session->id()});
    held = session->release_named_locks();
  };
  if (session && !session->broken() && !succeeds(release)) session->discard();
  return held;
}

void Buyer::end_transaction() {
  connection_->forget();
  if (keeps_session_) kept_ = std::move(connection_);
  connection_.reset();
  represented_.reset();
  attempt_.has_snapshot = false;
}

void Buyer::mark_commit(bool sent) const {
  for (const RequestId id : represented_.value_or(std::span(&request_.id, 1))) {
    Record& record = instance_.history().record(id);
    sent ? record.set(Flag::commit_sent) : record.clear(Flag::commit_sent);
  }
}

void Buyer::commit() {
  offer_to_fault();
  mark_commit(true);
  try {
    send(*connection_, "COMMIT", Phase::commit);
  } catch (const StoreError& error) {
    if (error.kind() == StoreError::Kind::deadlock || error.kind() == StoreError::Kind::conflict) mark_commit(false);
    throw;
  }
  end_transaction();
}

void Buyer::rollback() noexcept {
  if (!in_transaction()) return;
  if (!connection_->broken() && !succeeds([&] { send(*connection_, "ROLLBACK", Phase::commit); }))
    connection_->discard();
  end_transaction();
}

void Buyer::restart_transaction() {
  send(*connection_, "ROLLBACK", Phase::commit);
  connection_->forget();
  represented_.reset();
  attempt_.has_snapshot = false;
  send(*connection_, "BEGIN", Phase::sql, false);
}

SqlResult Buyer::query(const std::string& statement) {
  attempt_.has_read = true;
  if (in_transaction() && settings().isolation == Isolation::repeatable_read) attempt_.has_snapshot = true;
  return run(statement, Phase::sql);
}

SqlResult Buyer::query_locking(const std::string& statement) {
  attempt_.has_read = true;
  SqlResult result = run(statement, Phase::lock);
  took_lock(Flag::held_server_lock);
  return result;
}

SqlResult Buyer::query_committed(const std::string& statement) {
  const MysqlPool::Lease connection = borrow(instance_.pool());
  if (settings().isolation == Isolation::read_uncommitted) {
    send(*connection, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED", Phase::sql, false);
  }
  return send(*connection, statement, Phase::sql);
}

SqlResult Buyer::write(const std::string& statement) {
  work();
  // A write with no read before it is in its critical section only afterwards, on the way to COMMIT.
  if (attempt_.has_read || !in_transaction()) offer_to_fault();
  if (!in_transaction()) mark_commit(true);
  return run(statement, Phase::sql);
}

RedisReply Buyer::send_redis(const RedisCommand& command, std::string_view text, Phase phase, bool shared) {
  const auto connection = instance_.redis_pool().take(steps_);
  ActiveStep step(steps_, {.kind = Step::Kind::redis, .phase = phase, .text = text, .shared = shared, .args = command});
  RedisReply reply = connection->run(command);
  if (step.watched()) step.set_result(reply.summary());
  attempt_.has_read = true;
  return reply;
}

RedisReply Buyer::redis(const RedisCommand& command, Phase phase) {
  return send_redis(command, fmt::to_string(fmt::join(command, " ")), phase, true);
}

RedisReply Buyer::eval(const RedisScript& script, const RedisCommand& keys, const RedisCommand& arguments, Phase phase,
                       bool shared) {
  RedisCommand command = {"EVAL", std::string(script.source), std::to_string(keys.size())};
  command.insert(command.end(), keys.begin(), keys.end());
  command.insert(command.end(), arguments.begin(), arguments.end());
  return send_redis(command, fmt::format("EVAL <{}> {}", script.name, fmt::join(keys, " ")), phase, shared);
}

void Buyer::work() {
  if (std::exchange(attempt_.worked, true)) return;
  if (settings().work > 0s) steps_.sleep({Step::Kind::sleep, Phase::work, "work", false}, settings().work);
  if (request_.stalls && settings().stall > 0s && !std::exchange(stalled_, true)) {
    steps_.sleep({Step::Kind::sleep, Phase::work, "stall", false}, settings().stall);
  }
}

Nanos Buyer::next_backoff() {
  const double factor = 1 + settings().jitter * (2 * jitter_.fraction() - 1);
  return std::chrono::duration_cast<Nanos>(settings().backoff * factor);
}

void Buyer::took_lock(Flag kind) {
  if (attempt_.has_snapshot) record().set(Flag::snapshot_before_lock);
  record().set(kind);
}

bool Buyer::try_to_clean_up(const std::function<void()>& action) noexcept {
  try {
    action();
    return true;
  } catch (const StoreError& error) {
    const bool is_passing =
        error.kind() == StoreError::Kind::connection || error.kind() == StoreError::Kind::pool_timeout;
    if (!is_passing) instance_.history().control().fail(error);
  } catch (const std::exception& error) {
    instance_.history().control().fail(error);
  }
  return false;
}

// The chosen buyer stands still, in its critical section, until the parent has struck.
void Buyer::offer_to_fault() {
  if (settings().fault == Fault::none || std::exchange(attempt_.offered_to_fault, true)) return;
  Control& control = instance_.history().control();
  const int64_t sales_with_this_one = control.sales + (represented_ ? std::ssize(*represented_) : 1);
  const bool due = sales_with_this_one >= control.fault_at_sale || control.answered >= control.fault_at_answer ||
                   instance_.history().elapsed() >= control.fault_after;
  if (!due || control.fault_claimed.exchange(true)) return;
  const ActiveStep step(steps_, {Step::Kind::sleep, Phase::work, "the fault strikes", false});
  control.fault_instance = instance_.number();
  control.fault_due.raise();
  control.attention.raise();
  control.fault_struck.wait();
}

}  // namespace stockbench
