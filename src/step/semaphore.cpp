#include "step/semaphore.h"

#include <algorithm>

namespace stockbench {

bool Semaphore::try_to_acquire() {
  const std::lock_guard lock(mutex_);
  if (permits_ == 0) return false;
  --permits_;
  return true;
}

bool Semaphore::acquire(StepContext& steps, Nanos timeout) {
  std::unique_lock lock(mutex_);
  if (permits_ > 0) {
    --permits_;
    return true;
  }
  Event granted;
  waiters_.push_back(&granted);
  lock.unlock();
  if (steps.wait(granted, steps.now() + timeout)) return true;

  lock.lock();
  const auto place = std::ranges::find(waiters_, &granted);
  if (place != waiters_.end()) {
    waiters_.erase(place);
    return false;
  }
  lock.unlock();
  return granted.wait();  // a release chose this waiter just as it timed out
}

void Semaphore::release() {
  std::unique_lock lock(mutex_);
  if (waiters_.empty()) {
    ++permits_;
    return;
  }
  Event* next = waiters_.front();
  waiters_.pop_front();
  lock.unlock();
  next->raise();
}

}  // namespace stockbench
