#pragma once

#include <algorithm>
#include <atomic>

#include "history/shared_memory.h"

namespace stockbench {

// The server's ids of the run's MySQL connections. They tell its deadlocks from other clients' in InnoDB's report.
class ConnectionLog {
 public:
  void add(int64_t id) { ids_[count_->fetch_add(1) % ids_.size()] = id; }
  bool contains(int64_t id) const {
    return std::ranges::any_of(ids_.first(*count_), [&](const std::atomic<int64_t>& known) { return known == id; });
  }

 private:
  static constexpr size_t kCapacity = size_t{1} << 20;

  Shared<std::atomic<size_t>> count_;
  SharedArray<std::atomic<int64_t>> ids_{kCapacity};
};

}  // namespace stockbench
