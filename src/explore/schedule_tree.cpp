#include "explore/schedule_tree.h"

#include <algorithm>

namespace stockbench {

bool ScheduleTree::Choice::skip_sleepers() {
  while (taken < moves.size() && std::ranges::count(asleep, moves[taken]) > 0) ++taken;
  return taken < moves.size();
}

void ScheduleTree::start_play() {
  depth_ = 0;
  play_ = Play::fresh;
}

size_t ScheduleTree::choose(const std::vector<Move>& moves) {
  if (play_ == Play::fresh && depth_ < path_.size() && path_[depth_].moves != moves) play_ = Play::diverged;
  if (play_ != Play::fresh) return 0;
  if (depth_ == path_.size()) {
    Choice choice{moves, {}};
    if (!path_.empty()) {
      const Choice& parent = path_.back();
      std::ranges::copy_if(parent.asleep, std::back_inserter(choice.asleep),
                           [&](const Move& move) { return move.commutes_with(parent.moves[parent.taken]); });
    }
    if (!choice.skip_sleepers()) {
      play_ = Play::redundant;
      return 0;
    }
    path_.push_back(std::move(choice));
  }
  return path_[depth_++].taken;
}

ScheduleTree::Play ScheduleTree::end_play() const { return depth_ < path_.size() ? Play::diverged : play_; }

bool ScheduleTree::advance() {
  for (; !path_.empty(); path_.pop_back()) {
    Choice& last = path_.back();
    last.asleep.push_back(last.moves[last.taken]);
    if (last.skip_sleepers()) return true;
  }
  return false;
}

}  // namespace stockbench
