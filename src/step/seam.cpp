#include "step/seam.h"

#include <thread>

namespace stockbench {

bool Seam::wait(Signal& signal, Time deadline) {
  return scheduler_ != nullptr ? scheduler_->blocked(*this, signal, deadline != kNever) : signal.wait(deadline);
}

void Seam::sleep(const Step& step, Nanos time) {
  const ActiveStep active(*this, step);
  if (scheduler_ == nullptr) std::this_thread::sleep_for(time);
}

ActiveStep::ActiveStep(Seam& seam, const Step& step)
    : seam_(seam), kind_(step.kind), phase_(step.phase), text_(step.text) {
  if (seam.scheduler_ != nullptr) seam.scheduler_->starting(seam, step);
  start_ = Clock::now();
  Counters& counters = seam.counters_;
  counters.sql_statements += kind_ == Step::Kind::sql ? 1 : 0;
  counters.redis_commands += kind_ == Step::Kind::redis ? 1 : 0;
  // One sleep before sending keeps a lock held as long as half a sleep on each side would.
  if (seam.rtt_ > 0s && kind_ <= Step::Kind::http && seam.scheduler_ == nullptr) {
    std::this_thread::sleep_for(seam.rtt_);
    ++counters.round_trips_delayed;
    counters.delay_slept += Clock::now() - start_;
  }
}

ActiveStep::~ActiveStep() {
  const Time end = Clock::now();
  seam_.counters_.time_in(phase_) += end - start_;
  const bool worth_tracing = kind_ != Step::Kind::pool || !result_.empty();
  if (worth_tracing && seam_.history_.trace_has_room())
    seam_.history_.trace(seam_.request_, start_, end, text_, result_);
  if (seam_.scheduler_ != nullptr) seam_.scheduler_->finished(seam_, result_);
}

}  // namespace stockbench
