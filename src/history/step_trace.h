#pragma once

#include <atomic>

#include "base/clock.h"
#include "history/shared_memory.h"
#include "model/request.h"

namespace stockbench {

// How the result of a deadlock victim's step is worded.
inline constexpr std::string_view kDeadlockVictim = "deadlock: rolled back";

struct StepResult {
  std::string text = {};
  bool is_deadlock_victim = false;
};

struct TracedStep {
  Nanos start{};
  Nanos end{};
  RequestId request = 0;  // written last, so it is zero in an entry that a killed instance left half done
  bool is_deadlock_victim = false;
  FixedText<60> result;
  FixedText<176> text;
};

// The first steps of a run, in the order in which they ended.
class StepTrace {
 public:
  bool has_room() const { return used_->load(std::memory_order_relaxed) < steps_.size(); }
  std::span<const TracedStep> steps() const { return steps_.first(*used_); }

  void add(RequestId request, Nanos start, Nanos end, std::string_view text, const StepResult& result) {
    const size_t index = used_->fetch_add(1);
    if (index >= steps_.size()) return;
    TracedStep& step = steps_[index];
    step.start = start;
    step.end = end;
    step.is_deadlock_victim = result.is_deadlock_victim;
    step.text.assign(text);
    step.result.assign(result.text);
    std::atomic_ref(step.request).store(request, std::memory_order_release);
  }

 private:
  static constexpr size_t kCapacity = 8192;

  Shared<std::atomic<size_t>> used_;
  SharedArray<TracedStep> steps_{kCapacity};
};

}  // namespace stockbench
