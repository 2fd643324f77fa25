#include "audit/tally.h"

#include <algorithm>
#include <tuple>

#include "base/assert.h"

namespace stockbench {

void Tally::add(uint32_t key, Nanos time, int32_t change) {
  totals_[key] += change;
  STOCKBENCH_ASSERT(change > 0 || motion_ == Motion::rises_and_falls);
  if (motion_ == Motion::rises_and_falls) moves_.push_back({key, change, time});
}

// Walks each key's moves backwards from its total, and notes in each the highest level from there on.
void Tally::close() {
  std::ranges::sort(moves_, {}, [](const Move& move) { return std::tuple(move.key, move.time, move.change); });
  uint32_t key = 0;
  int64_t level = 0;
  int64_t highest = 0;
  for (auto move = moves_.rbegin(); move != moves_.rend(); ++move) {
    if (move->key != key) {
      key = move->key;
      level = totals_[key];
      highest = level;
    }
    level -= move->change;
    highest = std::max(highest, level);
    move->highest = highest;
  }
}

int64_t Tally::highest_since(uint32_t key, Nanos time) const {
  const auto next = std::ranges::lower_bound(moves_, std::pair(key, time), {},
                                             [](const Move& move) { return std::pair(move.key, move.time); });
  return next != moves_.end() && next->key == key ? next->highest : totals_[key];
}

}  // namespace stockbench
