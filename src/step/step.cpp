#include "step/step.h"

#include <thread>

namespace stockbench {

bool StepContext::wait(Event& event, Time deadline) {
  return scheduler_ != nullptr ? scheduler_->blocked(*this, event, deadline != kNever) : event.wait(deadline);
}

void StepContext::sleep(Step step, Nanos time) {
  step.duration = time;
  const ActiveStep active(*this, step);
  if (scheduler_ == nullptr) std::this_thread::sleep_for(time);
}

void StepContext::add(Delay delay) {
  if (!has(delay)) return;
  const Time start = Clock::now();
  std::this_thread::sleep_for(delays_.length(delay));
  counters_.slept_for(delay).add(Clock::now() - start);
}

ActiveStep::ActiveStep(StepContext& context, const Step& step)
    : context_(context), phase_(step.phase), listing_(step.listing), text_(step.text) {
  if (context.scheduler_ != nullptr) context.scheduler_->starting(context, step);
  start_ = Clock::now();
  if (step.kind == Step::Kind::sql) ++context.counters_.sql_statements;
  if (step.kind == Step::Kind::redis) ++context.counters_.redis_commands;
  // One sleep before sending keeps a lock held as long as half a sleep on each side would.
  if (step.kind == Step::Kind::sql || step.kind == Step::Kind::remote) context.add(Delay::round_trip);
  if (step.kind == Step::Kind::redis) context.add(Delay::redis_round_trip);
}

ActiveStep::~ActiveStep() {
  const Time end = Clock::now();
  context_.counters_.time_in(phase_) += end - start_;
  History& history = context_.history_;
  const bool is_listed = listing_ == Step::Listing::always || !result_.text.empty();
  if (is_listed && history.trace.has_room()) {
    const Time origin = history.control->start;
    history.trace.add(context_.request_, start_ - origin, end - origin, text_, result_);
  }
  if (context_.scheduler_ != nullptr) context_.scheduler_->finished(context_, result_);
}

}  // namespace stockbench
