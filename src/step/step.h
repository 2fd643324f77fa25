#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/event.h"
#include "history/history.h"

namespace stockbench {

// Anything that can block.
struct Step {
  enum class Kind : uint8_t {
    sql,
    redis,
    http,
    pool,   // taking a connection
    local,  // a lock inside the instance
    poll,   // a pause that waits for somebody else to change something
    sleep,
  };

  Kind kind;
  Phase phase;
  std::string_view text;
  bool shared = true;                      // whether its order among other buyers' steps can matter
  int64_t connection = 0;                  // the server's id for it, if sql
  std::span<const std::string> args = {};  // if redis
};

class StepContext;

// Takes over time and the order of steps. `explore` and the tests install one; a race has none.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  // Returns when the step may go ahead.
  virtual void starting(StepContext& steps, const Step& step) = 0;
  // The step is blocked until the signal is raised. False, only if it `can_time_out`, means that it has.
  virtual bool blocked(StepContext& steps, Event& event, bool can_time_out) = 0;
  virtual void finished(StepContext& steps, std::string_view result) = 0;
  virtual bool allows_retry() = 0;
};

// The one place that every step and sleep of a buyer thread passes through.
class StepContext {
 public:
  StepContext(const History& history, size_t thread, Nanos rtt, Scheduler* scheduler)
      : history_(history), counters_(history.counters(thread)), thread_(thread), rtt_(rtt), scheduler_(scheduler) {}

  size_t thread() const { return thread_; }
  Counters& counters() const { return counters_; }
  void serve(RequestId request) { request_ = request; }

  // The clock for deadlines, which a scheduler can move on.
  Time now() const { return Clock::now() + skipped_; }
  void skip(Nanos time) { skipped_ += time; }

  // Only within an ActiveStep. False if the deadline came first.
  bool wait(Event& event, Time deadline);
  void sleep(const Step& step, Nanos time);

 private:
  friend class ActiveStep;

  const History& history_;
  Counters& counters_;
  size_t thread_;
  Nanos rtt_;
  Nanos skipped_{0};
  Scheduler* scheduler_;
  RequestId request_ = 0;
};

// A step, from its start to its finish.
class ActiveStep {
 public:
  ActiveStep(StepContext& steps, const Step& step);
  ActiveStep(const ActiveStep&) = delete;
  ActiveStep& operator=(const ActiveStep&) = delete;
  ~ActiveStep();

  // Whether anybody will read the result, so that describing it is worth the time.
  bool watched() const { return steps_.scheduler_ != nullptr || steps_.history_.trace_has_room(); }
  void set_result(std::string result) { result_ = std::move(result); }

 private:
  StepContext& steps_;
  Step::Kind kind_;
  Phase phase_;
  std::string_view text_;
  Time start_;
  std::string result_;
};

}  // namespace stockbench
