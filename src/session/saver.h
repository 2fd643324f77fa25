#pragma once

#include <functional>

#include "base/clock.h"
#include "results/result.h"

namespace stockbench {

// Rewriting a large result after every run would take quadratic time, so saving gets a twentieth of it at most.
class Saver {
 public:
  Saver(const Result& result, std::function<void(const Result&)> save) : result_(result), save_(std::move(save)) {}

  void save_if_cheap() {
    if (Clock::now() >= next_) save();
  }

  void save() {
    if (result_.runs.empty()) return;
    const Time start = Clock::now();
    save_(result_);
    const Nanos took = Clock::now() - start;
    next_ = result_.runs.size() < 100 ? start : Clock::now() + 20 * took;
  }

 private:
  const Result& result_;
  std::function<void(const Result&)> save_;
  Time next_;
};

}  // namespace stockbench
