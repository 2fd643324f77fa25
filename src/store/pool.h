#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "step/semaphore.h"
#include "store/store_error.h"

namespace stockbench {

// A fixed number of connections, all opened at once and handed out first come first served.
template <class Connection>
class Pool {
 public:
  using Open = std::function<std::unique_ptr<Connection>()>;

  struct GiveBack {
    Pool* pool = nullptr;
    void operator()(Connection* connection) const { pool->give_back(std::unique_ptr<Connection>(connection)); }
  };
  using Lease = std::unique_ptr<Connection, GiveBack>;

  Pool(int64_t size, Nanos timeout, Open open)
      : free_(static_cast<size_t>(size)), timeout_(timeout), open_(std::move(open)) {
    for (int64_t opened = 0; opened < size; ++opened) idle_.push_back(open_());
  }

  // Throws StoreError on a timeout, or if a lost connection cannot be replaced within it.
  Lease take(StepContext& steps) {
    ActiveStep step(steps, {Step::Kind::pool, Phase::pool, "take a connection"});
    if (!free_.acquire(steps, timeout_)) {
      step.set_result("timed out");
      throw StoreError(StoreError::Kind::pool_timeout, "no connection came free within pool-timeout");
    }
    std::unique_lock lock(mutex_);
    Lease lease(idle_.back().release(), GiveBack{this});
    idle_.pop_back();
    lock.unlock();
    if (lease->broken()) replace(lease);
    return lease;
  }

  bool exhausted() const { return free_.exhausted(); }

 private:
  void replace(Lease& lease) {
    Event never;
    for (const Time deadline = Clock::now() + timeout_;; never.wait(Clock::now() + 20ms)) {
      try {
        std::unique_ptr<Connection> fresh = open_();
        delete lease.release();
        lease.reset(fresh.release());
        return;
      } catch (const StoreError& error) {
        if (error.kind() != StoreError::Kind::connection || Clock::now() > deadline) throw;
      }
    }
  }

  void give_back(std::unique_ptr<Connection> connection) {
    {
      const std::lock_guard lock(mutex_);
      idle_.push_back(std::move(connection));
    }
    free_.release();
  }

  Semaphore free_;
  Nanos timeout_;
  Open open_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace stockbench
