#pragma once

#include "base/random.h"
#include "results/result.h"
#include "session/cell_sizes.h"
#include "session/progress.h"

namespace stockbench {

// Runs one side of a cell once, with these values over the cell's own. Throws Error.
using RunSide = std::function<Run(const Values&)>;

// Measures one cell for --against. Both sides warm up, and make one whole run each. Then they take turns in short
// slices until the sequential test ends. Each run has its own set-up, processes and audit.
class Alternation {
 public:
  // It adds to `result`, which has `against`, and to `measured`, which is one of that's cells.
  Alternation(const Cell& cell, const Cell& base_cell, RunSide run_new, RunSide run_base, Result& result,
              PairedCell& measured);

  void measure();

 private:
  struct Side {
    RunSide run;
    std::vector<Run>& stored;
    std::vector<size_t>& own;               // of those
    std::optional<Run> worst_warm_up = {};  // it waits until the whole run is stored
  };
  struct Turn {
    std::array<Run, 2> runs;  // the base's, and the new side's
    RunPair pair;
  };

  // `values` are settings that do not change the size.
  Turn run_pair(const Values& size, Values values = {});
  // With other requests than the last pair had.
  Turn run_another_pair(const Values& size);
  // Gives the last pair.
  Turn warm_up(const Values& size);
  Turn run_whole(const Values& size);
  void keep_if_worse(Run run, Side& side);
  bool new_side_is_violated() const;
  void alternate(const Values& slice, const Values& whole);

  const Cell& cell_;
  Result& result_;
  PairedCell& measured_;
  Nanos budget_;
  CellSizes sizes_;
  std::array<Side, 2> sides_;
  Random coin_;
  int64_t pairs_ = 0;
  StatusLine status_;
};

}  // namespace stockbench
