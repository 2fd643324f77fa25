#pragma once

#include <functional>
#include <thread>

#include "explore/leases.h"
#include "explore/schedule_log.h"
#include "model/requests.h"
#include "workload/instance.h"

// How the search decides who moves next.
//
// Each buyer is a real thread on the real servers. The StepScheduler holds it before each step, so at any time a buyer
// is held, blocked inside a step, or done. One step starts at a time. After it, the search waits until every buyer is
// in one of those three states again. "Blocked" is never guessed from a delay: the server's lock tables say so for SQL,
// and the lock itself for a wait inside the instance. A blocked buyer goes on by itself when another's step frees it.
//
// Then the first of these rules that applies gives the next step:
//
//   1. A buyer is held before a step that needs no choice. The lowest such buyer makes it. These are the steps whose
//      order is irrelevant, such as BEGIN or the pause before a retry, and a poll that has been woken (see below).
//   2. A buyer is held before any other step but a poll, or a lease can expire. These are the possible moves, and the
//      ScheduleTree chooses one. This is the only place where schedules differ.
//   3. Nobody can move. In real life a wait would time out now, so one does: a wait for the pool first, as it is the
//      shortest by default, and else that of the lowest buyer who polls or waits inside the instance. The search cannot
//      end a wait inside MySQL, or one that has no deadline. If only those are left, it gives up.
//
// A poll is the pause between two tries of a spin lock. Letting it go on at any time would give endless schedules. So
// it is woken only when another buyer's move, or an expiry, touches the server of the poller's last command. A move
// that leads straight to a poll wakes nobody: it found the lock taken, and changed nothing.
//
// Example, with two buyers and a Redis spin lock that has no lease:
//
//   possible moves        what happens
//   A SET, B SET          The tree chooses A. A has the lock, and its BEGIN follows by rule 1.
//   A SELECT, B SET       The tree chooses A, and again for A's UPDATE and COMMIT.
//   A DEL, B SET          The tree chooses B. B finds the lock taken, and is held before its poll.
//   A DEL                 This touches Redis, so it wakes B. B's poll ends by rule 1.
//   B SET                 B has the lock, and goes on alone until it is done.

namespace stockbench {

// Gives the index of the move to make.
using ChooseMove = std::function<size_t(const std::vector<Move>&)>;

// One schedule, from the buyers' first steps to their answers.
class ScheduleRun {
 public:
  // What all the schedules of a search share.
  struct Parts {
    const RunContext& run;
    const Requests& requests;
    const std::vector<std::unique_ptr<Instance>>& instances;
    StepScheduler& scheduler;
    Servers& servers;
  };

  ScheduleRun(const Parts& shared, History& history, Time deadline);
  ScheduleRun(const ScheduleRun&) = delete;
  ScheduleRun& operator=(const ScheduleRun&) = delete;
  ~ScheduleRun();

  // The result has no audit yet.
  ScheduleResult run(const ChooseMove& choose);

 private:
  struct Poller {
    Move::Place last_server = Move::Place::instance;
    bool is_woken = false;
  };

  void run_buyer(size_t thread);
  // False if it has given up.
  bool settle();
  void step(size_t buyer);

  // Rule 1.
  std::optional<size_t> next_forced_buyer() const;
  void make_forced_steps();
  // Rule 2.
  std::vector<Move> possible_moves() const;
  void make(const Move& move);
  void expire(const std::string& key);
  void wake_pollers(const Move& move);
  // Rule 3.
  void time_out_one_wait();

  Parts shared_;
  History& history_;
  Time deadline_;
  ScheduleLog log_;
  Leases leases_;
  std::vector<Poller> pollers_;  // one for each buyer
  std::vector<BuyerState> buyers_;
  std::vector<std::thread> threads_;
  size_t times_settled_ = 0;
  bool reached_the_end_ = false;
  std::string given_up_;
};

}  // namespace stockbench
