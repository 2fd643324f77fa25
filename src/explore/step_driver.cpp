#include "explore/step_driver.h"

#include <algorithm>

namespace stockbench {
namespace {

constexpr Nanos kLongestStep = 5s;
constexpr size_t kMostHoldLengths = 8;

void note_use_of_instance(const HeldStep& step, Footprint& footprint) {
  if (step.kind == Step::Kind::local && step.shared.empty()) footprint.note(Footprint::Mode::write, {"instance"});
  if (!step.shared.empty()) footprint.note(Footprint::Mode::write, {"instance", step.shared});
  // Any step can give a connection back.
  if (step.kind == Step::Kind::pool && step.order == Step::Order::matters) footprint.note_everything();
}

}  // namespace

StepDriver::StepDriver(SearchContext& context, History& history, Time deadline, ScheduleResult& result)
    : context_(context),
      history_(history),
      deadline_(deadline),
      result_(result),
      known_(result.behaviour),
      sleeps_take_time_(known_.uses_clock),
      clock_(context.settings().max_pause),
      sql_(context.settings().isolation, context.servers.mysql().variable_is("innodb_snapshot_isolation", "ON")),
      uses_(context.run.context(), result.uses),
      log_(context.run.context(), context.search_case, history) {}

void StepDriver::settle(StepScheduler::Expected expected) {
  auto [has_settled, states] = context_.scheduler.settle(std::min(deadline_, Clock::now() + kLongestStep), expected);
  buyers_ = std::move(states);
  history_.messages->throw_if_failed();
  if (!has_settled) throw Stalled(why_stalled());
  for (size_t buyer = 0; buyer < buyers_.size(); ++buyer) {
    if (const auto& finished = buyers_[buyer].finished) note_finished(buyer, *finished);
    note_arrival(buyer);
  }
}

std::string StepDriver::why_stalled() const {
  const std::string remark = history_.messages->remark.present() ? " " + history_.messages->remark.text() : "";
  if (Clock::now() >= deadline_) return "The search reached its timeout." + remark;
  for (size_t buyer = 0; buyer < buyers_.size(); ++buyer) {
    if (!buyers_[buyer].in_step || was_blocked_[buyer]) continue;
    return fmt::format("A step took more than {}, and the server did not show it as waiting for a lock: {}",
                       duration_text(kLongestStep), context_.run.context().shown(buyers_[buyer].step.text));
  }
  return fmt::format("A buyer made no step for {}.{}", duration_text(kLongestStep), remark);
}

void StepDriver::note_arrival(size_t buyer) {
  const BuyerState& state = buyers_[buyer];
  Loop& loop = loops_[buyer];
  const bool is_new_step = state.is_held() && state.step.number != loop.arrived_at.number;
  const bool has_answered =
      state.is_done() ? state.finished.has_value() : is_new_step && state.step.request != loop.arrived_at.request;
  // A cancellation takes the latest sale that has been answered.
  if (has_answered && context_.settings().cancel_share > 0) footprint_.note(Footprint::Mode::write, {"sales"});
  if (has_answered || (is_new_step && state.step.kind == Step::Kind::job)) clock_.note_new_request(buyer);
  if (!is_new_step) return;
  if (state.step.attempt != loop.arrived_at.attempt) loop = {};
  loop.arrived_at = state.step;
  loop.state = loop.detector.arrive(state.step, result_.behaviour.endless_places);
  if (loop.detector.has_spun_in_vain()) result_.behaviour.endless_places.merge(loop.detector.places_in_loop());
}

bool StepDriver::is_idle(size_t actor) const {
  const BuyerState& state = buyers_[actor];
  return state.is_held() && state.step.kind == Step::Kind::job && jobs_[actor].rounds_allowed == 0;
}

void StepDriver::note_ended_rounds() {
  for (size_t actor = 0; actor < buyers_.size(); ++actor) {
    const bool is_between_rounds = buyers_[actor].is_held() && buyers_[actor].step.kind == Step::Kind::job;
    if (!is_between_rounds || !jobs_[actor].is_in_round) continue;
    jobs_[actor].is_in_round = false;
    const bool changed_data = std::exchange(jobs_[actor].changed_data, false);
    jobs_[actor].ended_rounds.push_back(changed_data);
    jobs_[actor].changed_variables = buyers_[actor].step.point.state != jobs_[actor].state_at_start;
    result_.job_changed_variables |= jobs_[actor].changed_variables && !changed_data;
    log_.note_end_of_round(actor, changed_data);
  }
}

std::optional<Nanos> StepDriver::timeout_of(const HeldStep& step) const {
  std::optional<Nanos> timeout;
  if (step.is_sql()) timeout = context_.facts_of(step.text).named_lock_timeout;
  if (step.is_redis()) timeout = RedisKeys::blocking_timeout(step.args);
  return timeout < context_.settings().max_pause ? timeout : std::nullopt;
}

bool StepDriver::may_use_clock(const HeldStep& step) const {
  if (!known_.uses_clock) return false;
  if (timeout_of(step)) return true;
  if (step.is_redis()) return context_.redis_keys.may_use_clock(step.args);
  if (!step.is_sql()) return false;
  const StatementFacts& statement = context_.facts_of(step.text);
  return statement.reads_clock || (statement.stamps_time && known_.reads_time);
}

void StepDriver::learn_from(const StatementFacts& statement, const HeldStep& step) {
  Behaviour& behaviour = result_.behaviour;
  behaviour.uses_clock |= statement.reads_clock;
  behaviour.reads_time |= statement.reads_clock;
  for (const Nanos length : statement.hold_lengths) {
    if (statement.reads_clock) behaviour.longest_hold = std::max(behaviour.longest_hold, length);
    const bool can_be_outlasted = statement.reads_clock && length <= context_.settings().max_pause;
    if (can_be_outlasted && behaviour.hold_lengths.size() < kMostHoldLengths) behaviour.hold_lengths.insert(length);
  }
  // A built-in strategy's own SET is for its next statement alone.
  if (step.order == Step::Order::irrelevant) return;
  behaviour.is_opaque |= statement.is_opaque || (statement.reads_session && !sql_.in_transaction(step.connection));
  context_.sessions_changed |= statement.changes_session;
  if (statement.is_random)
    result_.doubt = "RAND() gives other values each time, so the search cannot try all that can happen.";
  if (statement.reads_real_clock) {
    result_.doubt =
        "SYSDATE() in a routine, a trigger or a view reads the real clock, which the search cannot move. Use NOW().";
  }
  if (statement.changes_schema) {
    throw Stalled("The search cannot undo a buyer's change to the schema: " + step.text);
  }
}

Release StepDriver::prepare_sql(size_t buyer, LockWait named_lock_wait) {
  const HeldStep& step = buyers_[buyer].step;
  const StatementFacts& statement = context_.facts_of(step.text);
  learn_from(statement, step);
  context_.lock_tables.add_connection(step.connection);
  context_.checkpoint.before_change_of(statement.written);
  Release release{.statement = step.text};
  if (statement.reads_clock || statement.stamps_time) {
    // As on a real clock, no two statements see the same microsecond.
    sql_clock_ticks_ += 1us;
    release.set_time = context_.sql_to_set_time(clock_.now() + sql_clock_ticks_);
  }
  if (statement.reads_clock || statement.time_slept > 0s || statement.named_lock_timeout) {
    release.statement = on_virtual_clock(SqlStatement(step.text), named_lock_wait);
  }
  if (may_use_clock(step)) clock_.note_use(buyer);
  loops_[buyer].read_time |= statement.reads_clock;
  result_.stored_time |=
      statement.kind == StatementFacts::Kind::write && (statement.reads_clock || statement.stamps_time);
  return release;
}

std::optional<Release> StepDriver::send_redis(size_t buyer, LockWait lock_wait) {
  const HeldStep& step = buyers_[buyer].step;
  if (RedisKeys::has_absolute_expiry(step.args)) {
    result_.doubt = "The search cannot move the clock for an expiry that is given as a date. Use EX, PX or EXPIRE.";
  }
  const auto since_1970 = std::chrono::floor<std::chrono::microseconds>(context_.start_time + clock_.now());
  const RedisKeys::Exchange exchange = context_.redis_keys.run(buyer, step.args, step.text, {clock_.now(), since_1970});
  footprint_.merge(exchange.footprint);
  if (exchange.touched_lease || exchange.told_the_time) {
    result_.behaviour.uses_clock = true;
    clock_.note_use(buyer);
  }
  result_.behaviour.reads_time |= exchange.told_the_time;
  loops_[buyer].read_time |= exchange.told_the_time;
  result_.stored_time |= exchange.told_the_time && !exchange.changed.empty();
  if (RedisKeys::is_blocking(step.args) && exchange.reply.is_nil() && lock_wait == LockWait::unlimited)
    return std::nullopt;

  uses_.note_redis(buyer, step, exchange);
  for (const std::string& key : exchange.changed) lease_requests_[key] = step.request;
  if (!exchange.changed.empty()) loop(buyer).note_change(true);
  jobs_[buyer].changed_data |= !exchange.changed.empty();
  Release release{.reply = exchange.reply};
  if (exchange.reply.kind == RedisReply::Kind::error) {
    release.redis_error = context_.servers.redis().admin().error_for(exchange.reply.text);
  }
  return release;
}

void StepDriver::step(size_t buyer, LockWait lock_wait) {
  const HeldStep step = buyers_[buyer].step;
  footprint_.note_buyer(buyer);
  if (may_use_clock(step)) footprint_.note(Footprint::Mode::write, {"clock"});
  result_.behaviour.uses_clock |= timeout_of(step).has_value();
  if (step.kind == Step::Kind::job) {
    --jobs_[buyer].rounds_allowed;
    jobs_[buyer].is_in_round = true;
    jobs_[buyer].state_at_start = step.point.state;
  }
  std::optional<Release> release = Release();
  if (step.is_sql()) release = prepare_sql(buyer, lock_wait);
  if (step.is_redis()) release = send_redis(buyer, lock_wait);
  if (!release) {
    loops_[buyer].state = LoopDetector::State::waiting;
    return;
  }
  context_.scheduler.release(buyer, std::move(*release));
  finish_step(buyer, step);
}

void StepDriver::step_together(size_t buyer, size_t other, Nanos stagger) {
  const HeldStep step = buyers_[buyer].step;
  const HeldStep other_step = buyers_[other].step;
  std::array releases = {prepare_sql(buyer, LockWait::unlimited), prepare_sql(other, LockWait::unlimited)};
  // A real SLEEP inside a statement is where another one can overtake it.
  if (context_.facts_of(step.text).time_slept > 0s) releases[0].statement = step.text;
  if (context_.facts_of(other_step.text).time_slept > 0s) releases[1].statement = other_step.text;
  releases[0].stagger = std::max<Nanos>(stagger, 0s);
  releases[1].stagger = std::max<Nanos>(-stagger, 0s);
  log_.note(buyer, ScheduleEvent::Kind::together,
            "sent at the same moment as the next statement of " + context_.search_case.name_of_actor(other));
  context_.scheduler.release(buyer, releases[0]);
  context_.scheduler.release(other, releases[1]);
  finish_step(buyer, step);
  if (buyers_[other].in_step) log_.note_step(other, other_step, {});
}

void StepDriver::finish_step(size_t mover, const HeldStep& step) {
  const bool may_block = step.is_sql() && sql_.may_block(step.connection, context_.facts_of(step.text));
  settle(may_block ? StepScheduler::Expected::to_block : StepScheduler::Expected::to_finish);
  log_.note_step(mover, step, buyers_);
  note_ended_rounds();
  note_use_of_instance(step, footprint_);
  if (!buyers_[mover].in_step) return;
  was_blocked_[mover] = true;
  if (step.is_sql()) footprint_.merge(sql_.blocked(step.connection, context_.facts_of(step.text)));
}

void StepDriver::note_finished(size_t buyer, const BuyerState::FinishedStep& finished) {
  const HeldStep& step = finished.step;
  footprint_.note_buyer(buyer);
  // Which buyer becomes the victim depends on the order of all the waits in the cycle.
  if (finished.result.is_deadlock_victim) footprint_.note_everything();
  note_use_of_instance(step, footprint_);
  Nanos sleep = step.kind == Step::Kind::sleep && step.order == Step::Order::matters ? step.duration : 0s;
  if (step.is_sql()) {
    note_finished_sql(buyer, finished);
    sleep = context_.facts_of(step.text).time_slept;
  }
  if (!sleeps_take_time_) sleep = 0s;
  if (sleep > 0s) footprint_.note(Footprint::Mode::read, {"clock"});
  clock_.note_step_end(buyer, sleep);
  was_blocked_[buyer] = false;
}

void StepDriver::note_finished_sql(size_t buyer, const BuyerState::FinishedStep& finished) {
  const HeldStep& step = finished.step;
  const StatementFacts& statement = context_.facts_of(step.text);
  SqlAnswer answer = finished.answer;
  answer.was_blocked = was_blocked_[buyer];
  const bool in_transaction = sql_.in_transaction(step.connection);
  uses_.note_sql(buyer, step, statement, answer, in_transaction, context_.settings().isolation);
  footprint_.merge(sql_.finished(step.connection, statement, answer));

  const bool wrote = statement.kind == StatementFacts::Kind::write && answer.rows > 0;
  if (wrote || statement.is_opaque || statement.is_random) loop(buyer).note_change(!in_transaction);
  jobs_[buyer].changed_data |= wrote || statement.is_opaque;
  if (statement.kind == StatementFacts::Kind::commit || statement.kind == StatementFacts::Kind::rollback) {
    loop(buyer).note_transaction_end(statement.kind == StatementFacts::Kind::commit);
  }
}

void StepDriver::wake(size_t buyer) {
  footprint_.note_buyer(buyer);
  advance_clock(clock_.end_of_sleep(buyer));
  clock_.wake(buyer);
}

void StepDriver::advance_clock(Nanos to) {
  footprint_.note(Footprint::Mode::write, {"clock"});
  clock_.advance_to(to);
  for (const RedisKeys::Lease& lease : context_.redis_keys.expire(clock_.now())) {
    footprint_.note(Footprint::Mode::write, {"redis", lease.key});
    if (!lease.holder) continue;
    const RequestId request = lease_requests_.at(lease.key);
    RequestLog& log = context_.search_case.is_resender(*lease.holder) ? history_.resends : history_.requests;
    const bool is_at_work = request != 0 && log[request].outcome == Outcome::pending;
    if (is_at_work) log[request].set(Flag::lease_ran_out);
    result_.lease_ran_out |= is_at_work;
    log_.note(*lease.holder, ScheduleEvent::Kind::expiry,
              is_at_work ? "its lease on " + lease.key + " runs out" : "its key " + lease.key + " expires");
  }
}

void StepDriver::resume(size_t buyer) {
  loop(buyer).resume();
  loops_[buyer].state = LoopDetector::State::free;
  clock_.note_step_end(buyer, 0s);
}

void StepDriver::time_out(size_t buyer) {
  const BuyerState waiting = buyers_[buyer];
  if (waiting.step.is_redis()) {
    context_.scheduler.release(buyer, send_redis(buyer, LockWait::none).value());
  } else {
    context_.scheduler.time_out(buyer);
    if (waiting.is_held()) context_.scheduler.release(buyer, {});
  }
  finish_step(buyer, waiting.step);
}

void StepDriver::end_request(size_t buyer) {
  context_.scheduler.release(buyer, {.ends_request = true});
  settle();
  log_.note_answers(buyer);
  note_ended_rounds();
}

Footprint StepDriver::take_footprint() {
  // A schedule allows one retry, so it matters who asks first.
  if (context_.scheduler.retries_asked() != retries_seen_) footprint_.note(Footprint::Mode::write, {"retry"});
  retries_seen_ = context_.scheduler.retries_asked();
  // Whether a move is within max-pause depends on when every other move was made.
  if (known_.reaches_max_pause) footprint_.note(Footprint::Mode::read, {"clock"});
  return std::exchange(footprint_, {});
}

}  // namespace stockbench
