#include "explore/schedule_tree.h"

#include <algorithm>

namespace stockbench {

bool ScheduleTree::Choice::skip_sleepers() {
  while (taken < moves.size() && std::ranges::count(asleep, moves[taken]) > 0) ++taken;
  return taken < moves.size();
}

void ScheduleTree::start_schedule() {
  depth_ = 0;
  kind_ = Kind::fresh;
}

size_t ScheduleTree::choose(const std::vector<Move>& moves) {
  if (kind_ == Kind::fresh && depth_ < path_.size() && path_[depth_].moves != moves) kind_ = Kind::diverged;
  if (kind_ != Kind::fresh) return 0;
  if (depth_ == path_.size()) {
    Choice choice{moves, {}};
    if (!path_.empty()) {
      const Choice& parent = path_.back();
      std::ranges::copy_if(parent.asleep, std::back_inserter(choice.asleep),
                           [&](const Move& move) { return move.commutes_with(parent.moves[parent.taken]); });
    }
    if (!choice.skip_sleepers()) {
      kind_ = Kind::redundant;
      return 0;
    }
    path_.push_back(std::move(choice));
  }
  const size_t taken = path_[depth_].taken;
  ++depth_;
  return taken;
}

ScheduleTree::Kind ScheduleTree::kind_of_schedule() const { return depth_ < path_.size() ? Kind::diverged : kind_; }

bool ScheduleTree::advance() {
  for (; !path_.empty(); path_.pop_back()) {
    Choice& last = path_.back();
    last.asleep.push_back(last.moves[last.taken]);
    if (last.skip_sleepers()) return true;
  }
  return false;
}

}  // namespace stockbench
