// The reduction, on programs whose steps read and write a few variables.
#include "explore/schedule_tree.h"

#include "harness.h"

namespace stockbench {
namespace {

using Reduction = ScheduleTree::Reduction;

// 'r' reads its variable and 'w' writes it. 'c' writes it only if it is zero, as SET NX does, and else reads it.
// 's' reads it, and skips the next step if it is not zero. 'x' reads it, and if it is zero also writes variable 0.
// 'y' reads it, and if it is not zero also writes the next variable.
struct Operation {
  char kind;
  size_t variable;
};
using Programs = std::vector<std::vector<Operation>>;

struct Walk {
  std::multiset<std::string> endings;  // what each buyer read, and the final values
  std::vector<int> preemptions;
};

class Machine {
 public:
  explicit Machine(const Programs& programs) : programs_(programs), next_(programs.size()), seen_(programs.size()) {}

  Offer offer(const std::vector<Turn>& turns) const {
    Offer offer;
    for (size_t buyer = 0; buyer < programs_.size(); ++buyer) {
      if (next_[buyer] >= programs_[buyer].size()) continue;
      offer.moves.push_back({buyer});
      if (!turns.empty() && turns.back().move.buyer == buyer) offer.running = buyer;
    }
    return offer;
  }

  Footprint step(size_t buyer) {
    const Operation operation = programs_[buyer][next_[buyer]++];
    const size_t value = values_[operation.variable];
    Footprint footprint;
    footprint.note_buyer(buyer);
    const auto write = [&](size_t variable) {
      values_[variable] = 10 * (buyer + 1) + next_[buyer];
      footprint.note(Footprint::Mode::write, {std::to_string(variable)});
    };
    if (operation.kind != 'w') {
      seen_[buyer] += std::to_string(value) + " ";
      footprint.note(Footprint::Mode::read, {std::to_string(operation.variable)});
    }
    if (operation.kind == 'w' || (operation.kind == 'c' && value == 0)) write(operation.variable);
    if (operation.kind == 'x' && value == 0) write(0);
    if (operation.kind == 'y' && value != 0) write((operation.variable + 1) % values_.size());
    if (operation.kind == 's' && value != 0) ++next_[buyer];
    return footprint;
  }

  std::string ending() const { return fmt::format("{}: {}", fmt::join(seen_, "|"), fmt::join(values_, " ")); }

 private:
  const Programs& programs_;
  std::vector<size_t> next_;
  std::vector<std::string> seen_;
  std::array<size_t, 3> values_{};
};

Walk walk(const Programs& programs, Reduction reduction) {
  Walk result;
  ScheduleTree tree(reduction);
  do {
    tree.start_schedule();
    Machine machine(programs);
    std::vector<Turn> turns;
    for (Offer offer = machine.offer(turns); !offer.moves.empty(); offer = machine.offer(turns)) {
      const Move move = tree.choose(offer, turns);
      turns.push_back({move, machine.step(move.buyer)});
    }
    if (tree.finish_schedule(turns) == ScheduleTree::Kind::fresh) result.endings.insert(machine.ending());
    result.preemptions.push_back(tree.preemptions());
  } while (tree.advance());
  return result;
}

std::set<std::string> distinct_endings(const Programs& programs, Reduction reduction) {
  const Walk walked = walk(programs, reduction);
  return {walked.endings.begin(), walked.endings.end()};
}

TEST(ScheduleTreeWalk, VisitsEachOrderOfDependentStepsOnce) {
  const std::vector<Operation> two_writes = {{'w', 0}, {'w', 0}};
  EXPECT_EQ(walk({two_writes, two_writes, two_writes}, Reduction::full).endings.size(), 90U);
  const Programs apart = {two_writes, {{'w', 1}, {'w', 1}}};
  EXPECT_EQ(walk(apart, Reduction::full).endings.size(), 1U);
  EXPECT_EQ(walk(apart, Reduction::sleep_sets).endings.size(), 1U);
  EXPECT_EQ(walk(apart, Reduction::none).endings.size(), 6U);
  EXPECT_EQ(walk({{{'w', 1}, {'w', 0}}, {{'w', 2}, {'w', 0}}}, Reduction::full).preemptions.size(), 2U)
      << "the example in its header";
}

TEST(ScheduleTreeWalk, TriesFewPreemptionsFirst) {
  const std::vector<Operation> three_writes(3, {'w', 0});
  const Walk walked = walk({three_writes, three_writes}, Reduction::none);
  EXPECT_TRUE(std::ranges::is_sorted(walked.preemptions));
  EXPECT_EQ(std::ranges::count(walked.preemptions, 0), 2);
  EXPECT_EQ(walked.preemptions.back(), 4);
}

TEST(ScheduleTreeWalk, NoticesAReplayThatOffersOtherMoves) {
  ScheduleTree tree(Reduction::none);
  tree.start_schedule();
  std::vector<Turn> turns = {{tree.choose({{{0}, {1}}, {}}, {})}};
  tree.finish_schedule(turns);
  ASSERT_TRUE(tree.advance());
  tree.start_schedule();
  turns = {{tree.choose({{{0}}, {}}, {})}};
  EXPECT_EQ(tree.finish_schedule(turns), ScheduleTree::Kind::diverged);
}

// After the second buyer's write, the first buyer's last step only reads, and so shows no race with the third buyer.
TEST(ScheduleTreeWalk, AllowsForAMoveThatDoesSomethingElseInTheOtherOrder) {
  const Programs programs = {{{'r', 1}, {'x', 2}}, {{'s', 2}, {'w', 2}}, {{'r', 0}, {'s', 0}}};
  EXPECT_EQ(distinct_endings(programs, Reduction::full), distinct_endings(programs, Reduction::none));
}

RC_GTEST_PROP(ScheduleTreeWalk, EachReductionReachesEveryEnding, ()) {
  Programs programs(*rc::gen::element<size_t>(2, 3, 4));
  const size_t most_steps = programs.size() == 2 ? 4 : 2;
  size_t steps_left = 7;
  for (std::vector<Operation>& program : programs) {
    program.resize(std::min(*rc::gen::element<size_t>(1, most_steps, most_steps), steps_left));
    steps_left -= program.size();
    for (Operation& operation : program) {
      operation = {*rc::gen::element('r', 'w', 'c', 's', 'x', 'y'), *rc::gen::element<size_t>(0, 1, 2)};
    }
  }
  const std::set<std::string> all = distinct_endings(programs, Reduction::none);
  RC_ASSERT(distinct_endings(programs, Reduction::full) == all);
  RC_ASSERT(distinct_endings(programs, Reduction::sleep_sets) == all);
}

}  // namespace
}  // namespace stockbench
