#pragma once

#include <atomic>

#include "base/event.h"

namespace stockbench {

// The handshake that makes a fault strike while a request is in its critical section.
//
// Only the parent process can kill an instance or a server, and only a buyer knows when it is between its read and its
// COMMIT. So the buyer stops there and asks:
//
//   parent                      buyer
//   arm(trigger)
//                               reaches its critical section; is_due() and try_to_request() are true
//                               waits for over()
//   sees is_requested()
//   strikes
//   finish()
//                               goes on, unless the fault killed it
//
// Example: the stock allows 100 sales, and the seed gives a share of 0.3. Then the trigger is 30 sales. After 29 sales,
// the next buyer to reach its critical section has the 30th in hand, and asks for the fault. Every other buyer finds it
// already requested, and does not stop.
class FaultControl {
 public:
  // How far a run has come.
  struct Progress {
    int64_t sales;
    int64_t answers;
    Nanos elapsed;
  };

  // For the parent. The fault is due once any one part of the trigger is reached.
  void arm(const Progress& trigger) { trigger_ = trigger; }
  bool is_requested() const { return requested_; }
  size_t requesting_instance() const { return instance_; }
  void finish() {
    end_ = Clock::now();
    over_.raise();
  }

  // For the buyers.
  void count_sale() { ++sales_; }
  int64_t sales() const { return sales_; }
  bool is_due(const Progress& now) const {
    return now.sales >= trigger_.sales || now.answers >= trigger_.answers || now.elapsed >= trigger_.elapsed;
  }
  // True for one caller only.
  bool try_to_request(size_t instance) {
    if (claimed_.exchange(true)) return false;
    instance_ = instance;
    requested_ = true;
    return true;
  }
  Event& over() { return over_; }
  // Whether the fault can have ended a connection that was opened at this time.
  bool could_reach(Time opened) const { return requested_ && (!over_.raised() || opened <= end_); }

 private:
  Progress trigger_{};
  std::atomic<int64_t> sales_{0};
  std::atomic<bool> claimed_{false};
  size_t instance_ = 0;  // written before `requested_`
  std::atomic<bool> requested_{false};
  Time end_;  // written before `over_`
  Event over_{Event::Reach::processes};
};

}  // namespace stockbench
