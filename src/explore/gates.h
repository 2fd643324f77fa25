#pragma once

#include <condition_variable>
#include <mutex>

#include "explore/lock_tables.h"
#include "step/step.h"

namespace stockbench {

// Holds each buyer thread at the start of each step, and knows where every one of them is.
class Gates : public Scheduler {
 public:
  struct Buyer {
    enum class State { running, at_gate, done };

    State state = State::running;
    Step::Kind kind{};
    bool shared = false;
    bool in_step = false;
    std::string text;
    int64_t connection = 0;
    std::vector<std::string> args;
    std::string result;                // of its last finished step
    std::optional<std::string> ended;  // that step's text, until the explorer has noted it
    Event* awaits = nullptr;           // a lock inside the instance
    bool can_time_out = false;
    bool timed_out = false;
    StepContext* steps = nullptr;
  };

  explicit Gates(LockTables& lock_tables) : lock_tables_(lock_tables) {}

  void reset(size_t buyers);
  // Called by a buyer's thread as it ends.
  void leave(size_t buyer);

  // Returns, with a copy of their states, once each of the first `count` buyers is at a gate, done, or known to be
  // blocked; nothing at the deadline. Throws Interrupted.
  std::optional<std::vector<Buyer>> settle(size_t count, Time deadline);
  void open(size_t buyer);
  // Ends the wait of a buyer that is blocked inside the instance, or polling, as a timeout would.
  void time_out(size_t buyer);
  // Every step fails from now on.
  void abandon();

  void starting(StepContext& steps, const Step& step) override;
  bool blocked(StepContext& steps, Event& event, bool can_time_out) override;
  void finished(StepContext& steps, std::string_view result) override;
  bool allows_retry() override { return !retried_.exchange(true); }

 private:
  // The statements that may be blocked, if every other buyer is at rest.
  std::optional<std::vector<LockTables::InFlight>> in_flight(size_t count) const;
  void changed(std::unique_lock<std::mutex>& lock);

  LockTables& lock_tables_;
  std::mutex mutex_;
  std::condition_variable buyer_moved_;
  std::condition_variable gate_opened_;
  std::vector<Buyer> buyers_;
  uint64_t changes_ = 0;
  bool abandoned_ = false;
  std::atomic<bool> retried_{false};
};

}  // namespace stockbench
