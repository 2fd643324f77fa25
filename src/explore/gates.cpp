#include "explore/gates.h"

#include "base/interrupt.h"

namespace stockbench {
namespace {

// How long a statement gets before the server is asked about it. Only the server's answer decides anything.
constexpr Nanos kAskAfter = 150us;

}  // namespace

void Gates::reset(size_t buyers) {
  const std::lock_guard lock(mutex_);
  buyers_.assign(buyers, {});
  abandoned_ = false;
  retried_ = false;
}

void Gates::changed(std::unique_lock<std::mutex>& lock) {
  ++changes_;
  lock.unlock();
  buyer_moved_.notify_one();
}

void Gates::leave(size_t buyer) {
  std::unique_lock lock(mutex_);
  buyers_[buyer].state = Buyer::State::done;
  changed(lock);
}

void Gates::starting(StepContext& steps, const Step& step) {
  std::unique_lock lock(mutex_);
  Buyer& buyer = buyers_[steps.thread()];
  buyer.state = Buyer::State::at_gate;
  buyer.kind = step.kind;
  buyer.shared = step.shared;
  buyer.text = step.text;
  buyer.connection = step.connection;
  buyer.args.assign(step.args.begin(), step.args.end());
  buyer.steps = &steps;
  changed(lock);
  lock.lock();
  gate_opened_.wait(lock, [&] { return buyer.state == Buyer::State::running || abandoned_; });
  if (abandoned_) throw StoreError(StoreError::Kind::connection, "the search has ended");
}

bool Gates::blocked(StepContext& steps, Event& event, bool can_time_out) {
  std::unique_lock lock(mutex_);
  Buyer& buyer = buyers_[steps.thread()];
  if (buyer.kind == Step::Kind::poll) return event.raised();  // its gate has already waited for a change
  buyer.awaits = &event;
  buyer.can_time_out = can_time_out;
  changed(lock);
  while (true) {
    const bool raised = event.wait(Clock::now() + 1ms);
    const std::lock_guard relock(mutex_);
    if (!raised && !(can_time_out && (buyer.timed_out || abandoned_))) continue;
    buyer.awaits = nullptr;
    buyer.timed_out = false;
    return raised;
  }
}

void Gates::finished(StepContext& steps, std::string_view result) {
  const std::lock_guard lock(mutex_);
  Buyer& buyer = buyers_[steps.thread()];
  buyer.in_step = false;
  buyer.result = result;
  buyer.ended = buyer.text;
  ++changes_;
}

void Gates::open(size_t buyer) {
  {
    const std::lock_guard lock(mutex_);
    buyers_[buyer].state = Buyer::State::running;
    buyers_[buyer].in_step = true;
  }
  gate_opened_.notify_all();
}

void Gates::time_out(size_t buyer) {
  const std::lock_guard lock(mutex_);
  if (buyers_[buyer].awaits != nullptr) {
    buyers_[buyer].timed_out = true;
  } else {
    buyers_[buyer].steps->skip(25h);  // past the longest lock-wait
  }
}

void Gates::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  gate_opened_.notify_all();
}

std::optional<std::vector<LockTables::InFlight>> Gates::in_flight(size_t count) const {
  std::vector<LockTables::InFlight> statements;
  for (const Buyer& buyer : std::span(buyers_).first(count)) {
    if (buyer.state != Buyer::State::running) continue;
    if (buyer.awaits != nullptr && !buyer.awaits->raised() && !buyer.timed_out) continue;
    if (!buyer.in_step || buyer.kind != Step::Kind::sql) return std::nullopt;
    statements.push_back({buyer.connection, buyer.text});
  }
  return statements;
}

std::optional<std::vector<Gates::Buyer>> Gates::settle(size_t count, Time deadline) {
  std::unique_lock lock(mutex_);
  for (bool just_opened = true; Clock::now() < deadline; just_opened = false) {
    throw_if_interrupted();
    const uint64_t seen = changes_;
    const auto statements = in_flight(count);
    bool settled = statements && statements->empty();
    if (statements && !settled && !just_opened) {
      lock.unlock();
      const bool all_blocked = lock_tables_.all_blocked(*statements);
      lock.lock();
      settled = all_blocked && changes_ == seen;
    }
    if (settled) {
      std::vector<Buyer> copy = buyers_;
      for (Buyer& buyer : buyers_) buyer.ended.reset();
      return copy;
    }
    buyer_moved_.wait_for(lock, statements ? kAskAfter : 20ms, [&] { return changes_ != seen; });
  }
  return std::nullopt;
}

}  // namespace stockbench
