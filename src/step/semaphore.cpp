#include "step/semaphore.h"

#include <algorithm>

namespace stockbench {

bool Semaphore::exhausted() const {
  const std::lock_guard lock(mutex_);
  return permits_ == 0;
}

bool Semaphore::acquire(Seam& seam, Nanos patience) {
  std::unique_lock lock(mutex_);
  if (permits_ > 0) {
    --permits_;
    return true;
  }
  Signal granted;
  waiters_.push_back(&granted);
  lock.unlock();
  if (seam.wait(granted, seam.now() + patience)) return true;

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
  Signal* next = waiters_.front();
  waiters_.pop_front();
  lock.unlock();
  next->raise();
}

}  // namespace stockbench
