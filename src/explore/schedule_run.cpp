#include "explore/schedule_run.h"

#include <algorithm>

#include "runner/serve.h"

namespace stockbench {
namespace {

constexpr size_t kMostSteps = 2000;

Move::Place place_of(Step::Kind kind) {
  if (kind == Step::Kind::sql) return Move::Place::mysql;
  return kind == Step::Kind::redis ? Move::Place::redis : Move::Place::instance;
}

// In the order in which they time out.
enum class Wait { for_pool, in_instance_or_poll, cannot_time_out };

Wait wait_of(const BuyerState& buyer) {
  const bool has_deadline = buyer.awaits != nullptr && buyer.can_time_out;
  if (has_deadline && buyer.step.kind == Step::Kind::pool) return Wait::for_pool;
  return has_deadline || buyer.is_polling() ? Wait::in_instance_or_poll : Wait::cannot_time_out;
}

std::string too_many_steps(const std::vector<ScheduleEvent>& events) {
  const auto has_result = [](const ScheduleEvent& event) { return !event.result.text.empty(); };
  const auto last = std::find_if(events.rbegin(), events.rend(), has_result);
  return fmt::format("A schedule went past {} steps, as when a lock is polled but never released. It ended with: {}.",
                     kMostSteps, last == events.rend() ? "sleep" : last->text + " -> " + last->result.text);
}

}  // namespace

ScheduleRun::ScheduleRun(const Parts& shared, History& history, Time deadline)
    : shared_(shared),
      history_(history),
      deadline_(deadline),
      log_(shared.run, history),
      leases_(shared.run, shared.servers),
      pollers_(static_cast<size_t>(shared.run.settings.threads)) {
  shared_.scheduler.reset(pollers_.size());
}

ScheduleRun::~ScheduleRun() {
  if (!reached_the_end_) {
    shared_.scheduler.abandon();
    history_.control->dismissed.raise();
    succeeds([&] { shared_.servers.mysql().kill_sessions(); });
  }
  for (std::thread& thread : threads_) thread.join();
}

ScheduleResult ScheduleRun::run(const ChooseMove& choose) {
  // One by one, so that what a buyer does before its first step happens in a fixed order too.
  for (size_t buyer = 0; buyer < pollers_.size() && given_up_.empty(); ++buyer) {
    threads_.emplace_back([this, buyer] { run_buyer(buyer); });
    settle();
  }
  ScheduleResult result;
  make_forced_steps();
  while (given_up_.empty() && !std::ranges::all_of(buyers_, &BuyerState::is_done)) {
    const std::vector<Move> moves = possible_moves();
    if (moves.empty()) {
      time_out_one_wait();
    } else {
      make(moves[choose(moves)]);
    }
    ++result.moves;
    make_forced_steps();
  }
  reached_the_end_ = given_up_.empty();
  result.given_up = given_up_;
  result.events = log_.events();
  return result;
}

void ScheduleRun::run_buyer(size_t thread) {
  const Settings& settings = shared_.run.settings;
  try {
    RequestServer server(*shared_.instances[thread % shared_.instances.size()], thread, shared_.requests);
    for (auto id = static_cast<int64_t>(thread) + 1; id <= settings.requests; id += settings.threads) {
      server.serve(static_cast<RequestId>(id), history_.elapsed());
    }
  } catch (const std::exception& error) {
    history_.messages->fail(error);
  }
  shared_.scheduler.mark_done(thread);
}

bool ScheduleRun::settle() {
  const auto states = shared_.scheduler.settle(threads_.size(), deadline_);
  history_.messages->throw_if_failed();
  ++times_settled_;
  if (states && times_settled_ <= kMostSteps) {
    buyers_ = *states;
    return true;
  }
  given_up_ = states ? too_many_steps(log_.events()) : "The search reached its timeout.";
  if (history_.messages->remark.present()) given_up_ += " " + history_.messages->remark.text();
  return false;
}

void ScheduleRun::step(size_t buyer) {
  const BuyerState::OwnedStep step = buyers_[buyer].step;
  shared_.scheduler.release(buyer);
  if (!settle()) return;
  log_.note_step(buyer, step, buyers_);
  if (place_of(step.kind) != Move::Place::instance) pollers_[buyer].last_server = place_of(step.kind);
  if (step.kind == Step::Kind::redis) leases_.track(buyer, step.args);
}

std::optional<size_t> ScheduleRun::next_forced_buyer() const {
  for (size_t buyer = 0; buyer < buyers_.size(); ++buyer) {
    const BuyerState& state = buyers_[buyer];
    if (!state.is_held()) continue;
    const bool is_forced = state.is_polling() ? pollers_[buyer].is_woken : state.step.order == Step::Order::irrelevant;
    if (is_forced) return buyer;
  }
  return std::nullopt;
}

// Any step can free another buyer, so each time the search for one starts again from the first buyer.
void ScheduleRun::make_forced_steps() {
  while (given_up_.empty()) {
    const std::optional<size_t> buyer = next_forced_buyer();
    if (!buyer) return;
    step(*buyer);
  }
}

std::vector<Move> ScheduleRun::possible_moves() const {
  std::vector<Move> moves;
  for (size_t buyer = 0; buyer < buyers_.size(); ++buyer) {
    const BuyerState& state = buyers_[buyer];
    if (state.is_held() && !state.is_polling()) moves.push_back({buyer, place_of(state.step.kind)});
  }
  for (const std::string& key : leases_.expirable()) moves.push_back({std::nullopt, Move::Place::redis, key});
  return moves;
}

void ScheduleRun::make(const Move& move) {
  if (!move.buyer) {
    expire(move.key);
    wake_pollers(move);
    return;
  }
  const size_t buyer = *move.buyer;
  pollers_[buyer].is_woken = false;  // this try sees every change so far
  step(buyer);
  make_forced_steps();
  if (!buyers_[buyer].is_polling()) wake_pollers(move);
}

// A buyer that is not polling yet keeps the mark, so that it cannot miss a change between its try and its poll.
void ScheduleRun::wake_pollers(const Move& move) {
  for (size_t buyer = 0; buyer < pollers_.size(); ++buyer) {
    if (buyer != move.buyer && pollers_[buyer].last_server == move.place) pollers_[buyer].is_woken = true;
  }
}

void ScheduleRun::expire(const std::string& key) {
  const size_t holder = leases_.expire(key);
  const RequestId request = log_.current_request(holder);
  if (request <= shared_.run.settings.requests) history_.requests[request].set(Flag::lease_ran_out);
  log_.note_expiry(holder, key);
}

void ScheduleRun::time_out_one_wait() {
  const auto buyer = static_cast<size_t>(std::ranges::min_element(buyers_, {}, wait_of) - buyers_.begin());
  const BuyerState waiting = buyers_[buyer];
  if (wait_of(waiting) == Wait::cannot_time_out) {
    given_up_ = "Every buyer waited for another one, and the server detected no deadlock among them.";
    return;
  }
  shared_.scheduler.time_out(buyer);
  if (waiting.is_polling()) {
    step(buyer);
  } else if (settle()) {
    log_.note_step(buyer, waiting.step, buyers_);
  }
}

}  // namespace stockbench
