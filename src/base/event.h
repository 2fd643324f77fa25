#pragma once

#include <atomic>
#include <cstdint>

#include "base/clock.h"

namespace stockbench {

// A flag that any number of threads can sleep on; raising it wakes them all with one system call.
// std::atomic::wait has no deadline and does not work between processes.
class Event {
 public:
  enum class Reach { threads, processes };

  explicit Event(Reach reach = Reach::threads) : reach_(reach) {}

  void raise();
  void lower() { raised_.store(0, std::memory_order_relaxed); }
  bool raised() const { return raised_.load(std::memory_order_acquire) != 0; }
  // False if the deadline came first.
  bool wait(Time deadline = kNever);

 private:
  std::atomic<uint32_t> raised_{0};
  Reach reach_;
};

}  // namespace stockbench
