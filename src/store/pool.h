#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/assert.h"
#include "step/semaphore.h"
#include "store/store_error.h"

namespace stockbench {

struct PoolOptions {
  int64_t size = 0;
  Nanos timeout{};
  Step::Order order = Step::Order::matters;  // it does not if the pool is large enough for all its buyers
};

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

  Pool(const PoolOptions& options, Open open)
      : options_(options), free_(static_cast<size_t>(options.size)), open_(std::move(open)) {
    for (int64_t opened = 0; opened < options.size; ++opened) idle_.push_back(open_());
  }

  // Calls `before_waiting` if no connection is free. Throws StoreError on a timeout, or if a lost connection cannot be
  // replaced within it.
  template <class Callback>
  Lease take(StepContext& steps, Callback before_waiting) {
    ActiveStep step(steps,
                    {Step::Kind::pool, Phase::pool, "take a connection", options_.order, Step::Listing::routine});
    if (!free_.try_to_acquire()) {
      before_waiting();
      if (!free_.acquire(steps, options_.timeout)) {
        step.set_result("timed out");
        throw StoreError(StoreError::Kind::pool_timeout, "no connection became free within pool-timeout");
      }
    }
    Lease lease = take_idle();
    if (lease->broken()) replace(lease);
    return lease;
  }

  Lease take(StepContext& steps) {
    return take(steps, [] {});
  }

 private:
  Lease take_idle() {
    const std::lock_guard lock(mutex_);
    STOCKBENCH_ASSERT(!idle_.empty());
    Lease lease(idle_.back().release(), GiveBack{this});
    idle_.pop_back();
    return lease;
  }

  // If this throws, the broken connection goes back to the pool, and the next borrower tries again.
  void replace(Lease& lease) {
    constexpr Nanos kPauseBetweenTries = 20ms;
    const Time deadline = Clock::now() + options_.timeout;
    while (true) {
      try {
        std::unique_ptr<Connection> fresh = open_();
        delete lease.release();
        lease.reset(fresh.release());
        return;
      } catch (const StoreError& error) {
        if (error.kind() != StoreError::Kind::connection || Clock::now() > deadline) throw;
      }
      std::this_thread::sleep_for(kPauseBetweenTries);
    }
  }

  void give_back(std::unique_ptr<Connection> connection) {
    {
      const std::lock_guard lock(mutex_);
      idle_.push_back(std::move(connection));
    }
    free_.release();
  }

  PoolOptions options_;
  Semaphore free_;
  Open open_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace stockbench
