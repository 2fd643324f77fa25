#pragma once

#include <deque>
#include <mutex>

#include "step/seam.h"

namespace stockbench {

// First come, first served: a released permit goes straight to the longest waiter, and wakes only that one.
class Semaphore {
 public:
  explicit Semaphore(size_t permits) : permits_(permits) {}

  bool exhausted() const;
  // Only within an ActiveStep. False if it waited that long in vain.
  bool acquire(Seam& seam, Nanos patience);
  void release();

 private:
  mutable std::mutex mutex_;
  size_t permits_;
  std::deque<Signal*> waiters_;
};

}  // namespace stockbench
