#pragma once

#include "measure/cell.h"

namespace stockbench {

// How long the runs of one cell are under --against. Each size is a few settings, and is the same for both sides. With
// no settings, it is the cell as it was given.
class CellSizes {
 public:
  // `cell` must outlive it.
  CellSizes(const Cell& cell, const Cell& base, Nanos budget);

  // The shortest run that has work for every buyer.
  Values pilot() const;
  // The cell as it was given, unless that would leave too little of the budget and a shorter one tests the same.
  // The pilot is that of the slower side.
  Values whole(const Run& pilot) const;
  // Long against the slow requests and against `set_up`, and otherwise as short as it can be.
  Values slice(const std::array<Run, 2>& whole_runs, const Values& whole, Nanos set_up) const;
  // "40ms" or "200 requests"
  std::string describe(const Values& size) const;

 private:
  bool is_timed() const { return cell_.settings.duration > 0s; }
  bool may_sell_out(const Run& pilot) const;
  // `sample` is a run of the cell, which tells how fast it is.
  Values lasting(Nanos length, const Run& sample) const;
  Values with_duration(Nanos duration, double requests_a_second) const;
  Values with_requests(int64_t requests) const;
  // What follows from a shorter length. `share` is the part of the cell that is left.
  Values shortened(double share, double requests, Nanos planned) const;
  double stock_for(double share, double requests) const;

  const Cell& cell_;
  bool stock_may_change_;
  Nanos budget_;
};

}  // namespace stockbench
