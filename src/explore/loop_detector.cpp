#include "explore/loop_detector.h"

#include <algorithm>

namespace stockbench {

LoopDetector::Repeats LoopDetector::count_repeats(const Visit& visit) const {
  Repeats repeats;
  for (auto earlier = visits_.rbegin(); earlier != visits_.rend() && !earlier->changed_data; ++earlier) {
    if (earlier->place != visit.place || earlier->text != visit.text) continue;
    ++repeats.of_step;
    if (earlier->state == visit.state) ++repeats.of_state;
  }
  return repeats;
}

LoopDetector::State LoopDetector::arrive(const HeldStep& step, const std::set<uint64_t>& endless_places) {
  constexpr size_t kMostVisitsKept = 200;
  if (steps_spinning_ == 0) ++steps_;
  // A built-in strategy's poll is declared to change nothing.
  if (step.kind == Step::Kind::poll) was_proved_ = true;
  if (step.kind == Step::Kind::poll || is_past_step_limit()) return State::waiting;
  if (step.point.place == 0 || step.listing == Step::Listing::routine)
    return steps_spinning_ > 0 ? State::spinning : State::free;

  // One call of a script can make steps of several kinds.
  const Visit visit{step.point.place + static_cast<uint64_t>(step.kind), step.point.state, step.text};
  const Repeats repeats = count_repeats(visit);
  const auto previous = std::ranges::find(visits_.rbegin(), visits_.rend(), visit.place, &Visit::place);
  if (previous != visits_.rend()) steps_in_round_ = static_cast<size_t>(previous - visits_.rbegin()) + 1;
  visits_.push_back(visit);
  if (visits_.size() > kMostVisitsKept) visits_.pop_front();
  const int earlier_rounds = rounds_[visit.place];
  ++rounds_[visit.place];

  if (earlier_rounds == 0) {
    has_left_loop_ = true;
    steps_spinning_ = 0;
    return State::free;
  }
  was_proved_ = repeats.of_state >= 2;
  if (was_proved_) return State::waiting;
  const int rounds_like_this = step.kind == Step::Kind::sleep ? earlier_rounds + 1 : repeats.of_step;
  if (steps_spinning_ == 0 && rounds_like_this < kRoundsAsMoves) return State::free;
  ++steps_spinning_;
  const int most_steps = endless_places.contains(visit.place) ? kShortSpin : kLongSpin;
  return steps_spinning_ > most_steps ? State::waiting : State::spinning;
}

std::set<uint64_t> LoopDetector::places_in_loop() const {
  std::set<uint64_t> places;
  for (const Visit& visit : visits_) places.insert(visit.place);
  return places;
}

void LoopDetector::note_change(bool is_committed) {
  has_left_loop_ |= is_committed && waited_on_proof_;
  if (visits_.empty()) return;
  visits_.back().changed_data = true;
  visits_.back().change_is_committed = is_committed;
}

void LoopDetector::note_transaction_end(bool committed) {
  for (Visit& visit : visits_) {
    if (!visit.changed_data || visit.change_is_committed) continue;
    visit.changed_data = committed;
    visit.change_is_committed = committed;
    has_left_loop_ |= committed && waited_on_proof_;
  }
}

void LoopDetector::resume() {
  visits_.clear();
  for (auto& [place, rounds] : rounds_) rounds = 1;
  steps_ = 0;
  steps_spinning_ = 0;
  waited_on_proof_ = was_proved_;
  has_left_loop_ = false;
}

}  // namespace stockbench
