#include "runner/serve.h"

namespace stockbench {
namespace {

// Only a connection that the fault could reach, and that was opened before the fault was over.
bool was_lost_to_fault(const Buyer& buyer, const StoreError& error) {
  const Control& control = buyer.instance().history().control();
  const auto& lost = error.lost_connection();
  if (!lost || !control.fault_due.raised()) return false;
  if (control.fault_struck.raised() && lost->opened > control.fault_end) return false;
  switch (buyer.settings().fault) {
    case Fault::drop_connections:
    case Fault::restart_mysql:
      return lost->server == Server::mysql;
    case Fault::restart_redis:
      return lost->server == Server::redis;
    case Fault::pause_instance:  // a long pause makes the instance's own waits for Redis time out
      return lost->server == Server::redis && buyer.instance().number() == control.fault_instance;
    default:
      return false;
  }
}

Outcome attempt_once(Buyer& buyer) {
  buyer.start_attempt();
  try {
    return buyer.instance().strategy().attempt(buyer);
  } catch (const StoreError& error) {
    using Kind = StoreError::Kind;
    switch (error.kind()) {
      case Kind::deadlock:
        return Outcome::failed_deadlock;
      case Kind::lock_timeout:
        return Outcome::failed_lock_timeout;
      case Kind::conflict:
        return Outcome::failed_conflict;
      case Kind::pool_timeout:
        return Outcome::failed_pool_timeout;
      case Kind::connection:
        if (was_lost_to_fault(buyer, error)) buyer.record().set(Flag::excused);
        return buyer.record().has(Flag::commit_sent) ? Outcome::unknown : Outcome::failed_connection;
      case Kind::duplicate:
      case Kind::rejected:
      case Kind::time_limit:
        buyer.instance().history().control().remark.leave(
            fmt::format("Request {} failed: {}", buyer.request().id, error.what()));
        return Outcome::failed_other;
      case Kind::unsupported:
      case Kind::statement:  // a script's mistake does not come this far, so it is a built-in strategy's statement
        buyer.instance().history().control().doubt.leave(
            fmt::format("This server cannot run the strategy's statements. {}", error.what()));
        return Outcome::failed_other;
      default:
        throw;
    }
  }
}

bool may_retry(Buyer& buyer, Outcome outcome, int64_t retries) {
  const bool passing = outcome == Outcome::failed_conflict || outcome == Outcome::failed_deadlock ||
                       outcome == Outcome::failed_lock_timeout;
  if (!passing || retries == buyer.settings().max_retries) return false;
  Scheduler* scheduler = buyer.instance().scheduler();
  if (scheduler == nullptr || scheduler->allows_retry()) return true;
  buyer.record().set(Flag::excused);
  return false;
}

}  // namespace

bool serve(Buyer& buyer, const Requests& requests, RequestId id, Nanos arrival) {
  const History& history = buyer.instance().history();
  Record& record = history.record(id);
  if (!record.try_to_start()) return false;
  record.arrived = arrival;
  record.instance = static_cast<uint8_t>(buyer.instance().number());

  Request request = requests.make(id);
  if (const RequestId order = request.wants_to_cancel ? history.take_order_to_cancel() : 0; order != 0) {
    request = requests.make_cancellation(id, order);
    record.link = order;
    std::atomic_signal_fence(std::memory_order_release);  // this process may be killed between any two stores
    record.set(Flag::cancellation);
  }
  buyer.take_on(request);

  Outcome outcome = attempt_once(buyer);
  for (int64_t retries = 0; may_retry(buyer, outcome, retries); ++retries) {
    ++buyer.steps().counters().retries;
    record.clear(Flag::commit_sent);
    buyer.steps().sleep({Step::Kind::sleep, Phase::backoff, "back off, then retry", false}, buyer.next_backoff());
    outcome = attempt_once(buyer);
  }
  record.answered = history.elapsed();
  std::atomic_signal_fence(std::memory_order_release);
  record.outcome = outcome;
  if (outcome == Outcome::sold && buyer.settings().cancel_share > 0) history.offer_for_cancelling(id);
  if (outcome == Outcome::sold && buyer.settings().fault != Fault::none) ++history.control().sales;
  return true;
}

}  // namespace stockbench
