#include "step/step.h"

#include <thread>

namespace stockbench {

bool StepContext::wait(Event& event, Time deadline) {
  return scheduler_ != nullptr ? scheduler_->blocked(*this, event, deadline != kNever) : event.wait(deadline);
}

void StepContext::sleep(const Step& step, Nanos time) {
  const ActiveStep active(*this, step);
  if (scheduler_ == nullptr) std::this_thread::sleep_for(time);
}

ActiveStep::ActiveStep(StepContext& steps, const Step& step)
    : steps_(steps), kind_(step.kind), phase_(step.phase), text_(step.text) {
  if (steps.scheduler_ != nullptr) steps.scheduler_->starting(steps, step);
  start_ = Clock::now();
  Counters& counters = steps.counters_;
  counters.sql_statements += kind_ == Step::Kind::sql ? 1 : 0;
  counters.redis_commands += kind_ == Step::Kind::redis ? 1 : 0;
  // One sleep before sending keeps a lock held as long as half a sleep on each side would.
  if (steps.rtt_ > 0s && kind_ <= Step::Kind::http && steps.scheduler_ == nullptr) {
    std::this_thread::sleep_for(steps.rtt_);
    ++counters.round_trips_delayed;
    counters.delay_slept += Clock::now() - start_;
  }
}

ActiveStep::~ActiveStep() {
  const Time end = Clock::now();
  steps_.counters_.time_in(phase_) += end - start_;
  const bool worth_tracing = kind_ != Step::Kind::pool || !result_.empty();
  if (worth_tracing && steps_.history_.trace_has_room())
    steps_.history_.trace(steps_.request_, start_, end, text_, result_);
  if (steps_.scheduler_ != nullptr) steps_.scheduler_->finished(steps_, result_);
}

}  // namespace stockbench
