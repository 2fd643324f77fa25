#include "explore/step_scheduler.h"

#include "base/assert.h"
#include "base/interrupt.h"

namespace stockbench {
namespace {

// How long a statement gets before the server is asked about it. Only the server's answer decides anything.
constexpr Nanos kAskServerAfter = 150us;
constexpr Nanos kInterruptCheckInterval = 20ms;
constexpr Nanos kPastAnyLockWait = 25h;

}  // namespace

void StepScheduler::reset(size_t buyers) {
  const std::lock_guard lock(mutex_);
  buyers_.assign(buyers, {});
  abandoned_ = false;
  retried_ = false;
}

void StepScheduler::announce_change(std::unique_lock<std::mutex>& lock) {
  ++changes_;
  lock.unlock();
  buyer_changed_.notify_one();
}

void StepScheduler::mark_done(size_t buyer) {
  std::unique_lock lock(mutex_);
  buyers_[buyer].status = BuyerState::Status::done;
  announce_change(lock);
}

// A background step, such as a watchdog's renewal, is not held: the search takes it to be always in time.
void StepScheduler::starting(StepContext& context, const Step& step) {
  if (context.is_background()) return;
  std::unique_lock lock(mutex_);
  BuyerState& buyer = buyers_[context.thread()];
  buyer.status = BuyerState::Status::held;
  buyer.step = {step.kind,       step.order,
                step.listing,    std::string(step.text),
                step.connection, {step.args.begin(), step.args.end()}};
  buyer.context = &context;
  announce_change(lock);
  lock.lock();
  buyer_released_.wait(lock, [&] { return !buyer.is_held() || abandoned_; });
  if (abandoned_) throw StoreError(StoreError::Kind::connection, "the search has ended");
}

bool StepScheduler::blocked(StepContext& context, Event& event, bool can_time_out) {
  std::unique_lock lock(mutex_);
  BuyerState& buyer = buyers_[context.thread()];
  // A poll was already held until something changed, so it waits no further.
  if (buyer.step.kind == Step::Kind::poll) return event.raised();
  buyer.awaits = &event;
  buyer.can_time_out = can_time_out;
  announce_change(lock);
  while (true) {
    const bool raised = event.wait(Clock::now() + 1ms);
    const std::lock_guard relock(mutex_);
    const bool gives_up = can_time_out && (buyer.timed_out || abandoned_);
    if (!raised && !gives_up) continue;
    buyer.awaits = nullptr;
    buyer.timed_out = false;
    return raised;
  }
}

void StepScheduler::finished(StepContext& context, const StepResult& result) {
  if (context.is_background()) return;
  const std::lock_guard lock(mutex_);
  BuyerState& buyer = buyers_[context.thread()];
  buyer.in_step = false;
  buyer.finished = {buyer.step.text, result};
  ++changes_;
}

void StepScheduler::release(size_t buyer) {
  {
    const std::lock_guard lock(mutex_);
    STOCKBENCH_ASSERT(buyers_[buyer].is_held());
    buyers_[buyer].status = BuyerState::Status::running;
    buyers_[buyer].in_step = true;
  }
  buyer_released_.notify_all();
}

void StepScheduler::time_out(size_t buyer) {
  const std::lock_guard lock(mutex_);
  if (buyers_[buyer].awaits != nullptr) {
    buyers_[buyer].timed_out = true;
  } else {
    buyers_[buyer].context->skip(kPastAnyLockWait);
  }
}

void StepScheduler::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  buyer_released_.notify_all();
}

std::optional<std::vector<LockTables::InFlight>> StepScheduler::statements_in_flight(size_t count) const {
  std::vector<LockTables::InFlight> statements;
  for (const BuyerState& buyer : std::span(buyers_).first(count)) {
    const bool is_blocked_in_instance = buyer.awaits != nullptr && !buyer.awaits->raised() && !buyer.timed_out;
    if (buyer.status != BuyerState::Status::running || is_blocked_in_instance) continue;
    if (!buyer.in_step || buyer.step.kind != Step::Kind::sql) return std::nullopt;
    statements.push_back({buyer.step.connection, buyer.step.text});
  }
  return statements;
}

std::vector<BuyerState> StepScheduler::take_states() {
  std::vector<BuyerState> copy = buyers_;
  for (BuyerState& buyer : buyers_) buyer.finished.reset();
  return copy;
}

std::optional<std::vector<BuyerState>> StepScheduler::settle(size_t count, Time deadline) {
  std::unique_lock lock(mutex_);
  bool has_waited = false;
  while (Clock::now() < deadline) {
    throw_if_interrupted();
    const uint64_t seen = changes_;
    const auto statements = statements_in_flight(count);
    const bool a_buyer_is_running = !statements.has_value();
    const bool is_settled = statements && statements->empty();
    const bool only_the_server_knows = statements && !statements->empty();  // whether they are slow or blocked
    if (is_settled) return take_states();
    if (only_the_server_knows && has_waited) {
      lock.unlock();
      const bool all_blocked = lock_tables_.all_blocked(*statements);
      lock.lock();
      // The server's answer holds only if no buyer moved while it was asked.
      if (all_blocked && changes_ == seen) return take_states();
    }
    const Nanos longest_wait = a_buyer_is_running ? kInterruptCheckInterval : kAskServerAfter;
    buyer_changed_.wait_for(lock, longest_wait, [&] { return changes_ != seen; });
    has_waited = true;
  }
  return std::nullopt;
}

}  // namespace stockbench
