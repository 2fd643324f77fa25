#pragma once

#include <deque>
#include <mutex>

#include "step/step.h"

namespace stockbench {

// First come, first served: a released permit goes straight to the longest waiter, and wakes only that one.
class Semaphore {
 public:
  explicit Semaphore(size_t permits) : permits_(permits) {}

  bool exhausted() const;
  // Only within an ActiveStep. False if it waited that long in vain.
  bool acquire(StepContext& steps, Nanos timeout);
  void release();

 private:
  mutable std::mutex mutex_;
  size_t permits_;
  std::deque<Event*> waiters_;
};

}  // namespace stockbench
