#pragma once

#include <deque>
#include <mutex>

#include "step/step.h"

namespace stockbench {

// First come, first served: a released permit goes straight to the longest waiter, and wakes only that one.
class Semaphore {
 public:
  explicit Semaphore(size_t permits) : permits_(permits) {}

  // False if there is no free permit. It does not wait.
  bool try_to_acquire();
  // Only within an ActiveStep. False if the timeout came first.
  bool acquire(StepContext& steps, Nanos timeout);
  void release();

 private:
  std::mutex mutex_;
  size_t permits_;
  std::deque<Event*> waiters_;
};

}  // namespace stockbench
