#pragma once

#include <cstdint>
#include <map>
#include <optional>

// Chooses the rates that a search for capacity tries.
//
// It starts at an estimate. While every rate is sustained it goes up, and while none is it goes down, in steps that
// grow. Then it takes the geometric middle of the highest good rate and the lowest bad one, until they are within 10%
// of each other. At last it repeats both. If a repeat changes a judgement, the search goes on from there.
//
// Example, with a capacity of 100 and an estimate of 80:
//
//   80 good, 96 good, 138 bad, 115 bad, 105 bad, 96 again, 105 again. The answer is 96.

namespace stockbench {

class RateBracket {
 public:
  // `repeats` is the least number of runs at each end.
  RateBracket(double estimate, int64_t repeats);

  // Nothing when the search has ended.
  std::optional<double> next() const;
  // After each run: the judgement of that run alone, and that of all the runs at its rate together.
  void note(double rate, bool run_is_sustained, bool rate_is_sustained);

  // That rate cannot be run, and so neither can any that is further from the estimate.
  void exclude(double rate);

 private:
  struct Trials {
    int64_t runs = 0;
    int64_t good_runs = 0;
    bool is_sustained = false;
  };

  bool needs_repeat(const Trials& trials) const;
  double step() const;

  double estimate_;
  int64_t repeats_;
  bool may_go_up_ = true;
  bool may_go_down_ = true;
  std::map<double, Trials> tried_;
};

}  // namespace stockbench
