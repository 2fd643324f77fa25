#pragma once

#include <cstdint>
#include <vector>

#include "base/clock.h"

namespace stockbench {

// For each key (a product or a user), a level that starts at zero and moves over time.
class Tally {
 public:
  // A level that only rises needs no times: it is highest at the end.
  enum class Motion { only_rises, rises_and_falls };

  Tally(int64_t keys, Motion motion) : totals_(static_cast<size_t>(keys) + 1), motion_(motion) {}

  void add(uint32_t key, Nanos time, int32_t change);
  // After the last `add`.
  void close();

  int64_t total(uint32_t key) const { return totals_[key]; }
  int64_t highest_since(uint32_t key, Nanos time) const;
  int64_t highest(uint32_t key) const { return highest_since(key, Nanos::min()); }

 private:
  struct Move {
    uint32_t key;
    int32_t change;
    Nanos time;
    int64_t highest = 0;  // from just before this move onwards
  };

  std::vector<int64_t> totals_;
  Motion motion_;
  std::vector<Move> moves_;
};

}  // namespace stockbench
