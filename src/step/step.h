#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/event.h"
#include "history/history.h"

namespace stockbench {

// Anything that can block.
struct Step {
  enum class Kind : uint8_t {
    sql,
    redis,
    remote,        // a request to another program
    pool,          // taking a connection
    local,         // on what the buyers of an instance share. They use it only in such a step, or directly after it
    poll,          // a pause after a try that changed nothing, and before the same try again
    sleep,         // in the search it takes no time if its order is irrelevant
    subscription,  // joining or leaving a Redis channel
    renewal,       // of a lease, by a background thread
    fault,         // standing still until the fault has struck
    job,           // before each round of a background job
  };
  // Whether it can matter if this step comes before or after another buyer's.
  enum class Order : uint8_t { matters, irrelevant };
  // Routine steps would crowd the others out of a trace or a witness, so they are listed only if they have a result.
  enum class Listing : uint8_t { always, routine };

  Kind kind;
  Phase phase;
  std::string_view text;
  Order order = Order::matters;
  Listing listing = Listing::always;
  int64_t connection = 0;                  // the server's id for it, if sql
  std::span<const std::string> args = {};  // if redis
  std::string_view shared = {};  // if local: the part that it uses, or empty for all. Two parts are independent
  Nanos duration{0};             // if a sleep
};

// Where a script is, as two hashes. Both are zero outside a script.
struct ProgramPoint {
  uint64_t place = 0;  // the calls that are in progress
  uint64_t state = 0;  // those, and every value that the script can reach
};

// The length of each Delay.
struct Delays {
  Nanos round_trip{0};
  Nanos redis_round_trip{0};
  Nanos commit{0};

  static Delays of(const Settings& settings) { return {settings.rtt, settings.redis_rtt, settings.commit_delay}; }
  Nanos length(Delay delay) const {
    return std::array{round_trip, redis_round_trip, commit}[std::to_underlying(delay)];
  }
};

class StepContext;

// Takes over time and the order of steps. `explore` and the tests install one; a race has none.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  // Returns when the step may start.
  virtual void starting(StepContext& context, const Step& step) = 0;
  // The step is blocked until the event is raised. False, only if it `can_time_out`, means that it has timed out.
  virtual bool blocked(StepContext& context, Event& event, bool can_time_out) = 0;
  virtual void finished(StepContext& context, const StepResult& result) = 0;
};

// One thread's way to make steps. Added latency, the time breakdown, the trace and the search all work through it.
class StepContext {
 public:
  // For a buyer's thread.
  StepContext(History& history, size_t thread, Delays delays, Scheduler* scheduler)
      : history_(history),
        counters_(history.counters[thread]),
        thread_(thread),
        delays_(delays),
        scheduler_(scheduler) {}
  // For a background thread of an instance. Its steps are no part of any request's time, so they go to its own
  // counters.
  StepContext(History& history, Counters& counters, Scheduler* scheduler)
      : history_(history), counters_(counters), scheduler_(scheduler) {}

  bool is_background() const { return !thread_; }
  size_t thread() const { return thread_.value(); }
  Counters& counters() { return counters_; }
  // The steps from now on are this request's.
  void set_request(RequestId request) { request_ = request; }
  RequestId request() const { return request_; }

  // These let a scheduler recognise a loop.
  void count_attempt() { ++attempts_; }
  int64_t attempts() const { return attempts_; }
  void set_program_point(ProgramPoint point) { point_ = point; }
  ProgramPoint program_point() const { return point_; }

  // The clock for deadlines, which a scheduler can move forward.
  Time now() const { return Clock::now() + skipped_; }
  void skip(Nanos time) { skipped_ += time; }

  // For something that another buyer does. Only within an ActiveStep. False if the deadline came first.
  bool wait(Event& event, Time deadline);
  void sleep(Step step, Nanos time);
  // A search has no delays.
  bool has(Delay delay) const { return scheduler_ == nullptr && delays_.length(delay) > 0s; }
  // Only within an ActiveStep.
  void add(Delay delay);

 private:
  friend class ActiveStep;

  History& history_;
  Counters& counters_;
  std::optional<size_t> thread_;
  Delays delays_;
  Nanos skipped_{0};
  Scheduler* scheduler_;
  RequestId request_ = 0;
  int64_t attempts_ = 0;
  ProgramPoint point_;
};

// A step, from its start to its finish.
class ActiveStep {
 public:
  ActiveStep(StepContext& context, const Step& step);
  ActiveStep(const ActiveStep&) = delete;
  ActiveStep& operator=(const ActiveStep&) = delete;
  ~ActiveStep();

  // Whether anybody will read the result, so that describing it is worth the time.
  bool is_watched() const { return context_.scheduler_ != nullptr || context_.history_.trace.has_room(); }
  void set_result(std::string text) { result_.text = std::move(text); }
  void set_deadlock_victim() { result_ = {std::string(kDeadlockVictim), true}; }

 private:
  StepContext& context_;
  Phase phase_;
  Step::Listing listing_;
  std::string_view text_;
  Time start_;
  StepResult result_;
};

}  // namespace stockbench
