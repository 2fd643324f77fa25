#pragma once

#include <condition_variable>
#include <mutex>

#include "explore/lock_tables.h"
#include "step/step.h"

namespace stockbench {

// Where one buyer thread is.
struct BuyerState {
  enum class Status {
    running,  // or blocked within a step
    held,     // before a step, until the search lets it start
    done,
  };
  // A copy of a Step.
  struct OwnedStep {
    Step::Kind kind{};
    Step::Order order{};
    Step::Listing listing{};
    std::string text;
    int64_t connection = 0;
    std::vector<std::string> args;
  };
  struct FinishedStep {
    std::string text;
    StepResult result;
  };

  Status status = Status::running;
  OwnedStep step;  // the one that it is held before, or is in
  bool in_step = false;
  std::optional<FinishedStep> finished;  // since the last call of `settle`
  Event* awaits = nullptr;               // while it is blocked on something inside its instance
  bool can_time_out = false;             // in that wait
  bool timed_out = false;
  StepContext* context = nullptr;

  bool is_done() const { return status == Status::done; }
  bool is_held() const { return status == Status::held; }
  bool is_polling() const { return is_held() && step.kind == Step::Kind::poll; }
};

// Holds each buyer thread before each of its steps, and knows where every one of them is.
class StepScheduler : public Scheduler {
 public:
  explicit StepScheduler(LockTables& lock_tables) : lock_tables_(lock_tables) {}

  void reset(size_t buyers);
  // Called by a buyer's thread as it ends.
  void mark_done(size_t buyer);

  // Waits until each of the first `count` buyers is held, done, or known to be blocked, and returns a copy of all
  // states. Nothing at the deadline. Throws Interrupted.
  std::optional<std::vector<BuyerState>> settle(size_t count, Time deadline);
  // Lets a held buyer start its step.
  void release(size_t buyer);
  // Makes the wait of a buyer that is blocked inside its instance, or polling, end as a timeout would.
  void time_out(size_t buyer);
  // Every step fails from now on.
  void abandon();

  void starting(StepContext& context, const Step& step) override;
  bool blocked(StepContext& context, Event& event, bool can_time_out) override;
  void finished(StepContext& context, const StepResult& result) override;
  // Only the first retry of a schedule.
  bool allows_retry() override { return !retried_.exchange(true); }

 private:
  // The SQL statements that have been sent and not answered. Nothing if some buyer is running anywhere else.
  std::optional<std::vector<LockTables::InFlight>> statements_in_flight(size_t count) const;
  std::vector<BuyerState> take_states();
  void announce_change(std::unique_lock<std::mutex>& lock);

  LockTables& lock_tables_;
  std::mutex mutex_;
  std::condition_variable buyer_changed_;
  std::condition_variable buyer_released_;
  std::vector<BuyerState> buyers_;
  uint64_t changes_ = 0;
  bool abandoned_ = false;
  std::atomic<bool> retried_{false};
};

}  // namespace stockbench
