#include "session/alternation.h"

#include <spdlog/spdlog.h>

#include <cmath>
#include <ranges>

#include "base/json.h"
#include "results/compare_pairs.h"

namespace stockbench {
namespace {

constexpr size_t kBase = 0;
constexpr size_t kNew = 1;
constexpr uint64_t kStreamOfCoin = uint64_t{1} << 56;
// A service compiles its code and fills its caches as it runs, so it gets this share of the budget to warm up.
constexpr double kShareToWarmService = 1.0 / 8;
constexpr double kShareToWarmOthers = 1.0 / 200;

// A short run has too few requests to make up for those that failed, so it can be undersold where the cell is not.
Verdict verdict_of_short_run(const Run& run) {
  const bool has_failures = run.measures[Column::failed_share] > 0;
  return run.verdict == Verdict::undersold && has_failures ? Verdict::correct : run.verdict;
}

// The other limits are for the cell as it was given. These hold for any part of it.
bool is_upper_limit_of_count(const ColumnLimit& limit) {
  return limit.most && !limit.least && info_of(limit.column).unit == ColumnInfo::Unit::count;
}

// Higher is worse.
std::pair<Verdict, bool> badness_of(const Run& run) {
  const auto is_exceeded = [&](const ColumnLimit& limit) {
    return is_upper_limit_of_count(limit) && run.measures[limit.column] > limit.most;
  };
  return {verdict_of_short_run(run), std::ranges::any_of(run.evidence.limits, is_exceeded)};
}

}  // namespace

Alternation::Alternation(const Cell& cell, const Cell& base_cell, RunSide run_new, RunSide run_base, Result& result,
                         PairedCell& measured)
    : cell_(cell),
      result_(result),
      measured_(measured),
      budget_(result.against.value().budget),
      sizes_(cell, base_cell, budget_),
      sides_{Side{std::move(run_base), result.against->runs, measured.base_runs},
             Side{std::move(run_new), result.runs, measured.runs}},
      coin_(static_cast<uint64_t>(cell.settings.seed), kStreamOfCoin) {}

Alternation::Turn Alternation::run_pair(const Values& size, Values values) {
  values.insert(size.begin(), size.end());
  ++pairs_;
  const size_t pairs = measured_.slices.size();
  status_.show(
      fmt::format("{}: {}", cell_.name, pairs == 0 ? "warming up" : counted(static_cast<int64_t>(pairs), "pair")));
  const Time start = Clock::now();
  // The very first run is the new side's, because it may have to start the service.
  const bool base_is_first = pairs_ > 1 && coin_.below(2) == 0;
  Turn turn;
  for (const size_t side : base_is_first ? std::array{kBase, kNew} : std::array{kNew, kBase})
    turn.runs[side] = sides_[side].run(values);
  const bool is_shortened = !size.empty();
  turn.pair = {RunFigures::of(turn.runs[kBase], is_shortened), RunFigures::of(turn.runs[kNew], is_shortened),
               base_is_first, to_stored_precision(in_seconds(Clock::now() - start)).value()};
  return turn;
}

Alternation::Turn Alternation::run_another_pair(const Values& size) {
  const double seed = std::fmod(cell_.settings.seed + pairs_ + 1, setting_of(SettingId::seed).type.most);
  Turn turn = run_pair(size, {{SettingId::seed, seed}});
  for (const size_t side : {kBase, kNew}) keep_if_worse(turn.runs[side], sides_[side]);
  return turn;
}

void Alternation::keep_if_worse(Run run, Side& side) {
  if (side.own.empty()) {
    if (!side.worst_warm_up || badness_of(run) > badness_of(*side.worst_warm_up)) side.worst_warm_up = std::move(run);
    return;
  }
  if (badness_of(run) <= badness_of(side.stored[side.own.back()])) return;
  std::erase_if(run.evidence.limits, std::not_fn(is_upper_limit_of_count));
  side.own.push_back(side.stored.size());
  side.stored.push_back(std::move(run));
}

Alternation::Turn Alternation::warm_up(const Values& size) {
  const double share = cell_.needs().external ? kShareToWarmService : kShareToWarmOthers;
  while (true) {
    Turn turn = run_another_pair(size);
    measured_.warm_up_seconds += turn.pair.seconds;
    if (measured_.warm_up_seconds + turn.pair.seconds > share * in_seconds(budget_)) return turn;
  }
}

Alternation::Turn Alternation::run_whole(const Values& size) {
  Turn turn = run_pair(size);
  for (const auto& [side, run] : std::views::zip(sides_, turn.runs)) {
    side.own.push_back(side.stored.size());
    side.stored.push_back(run);
    if (side.worst_warm_up) keep_if_worse(*side.worst_warm_up, side);
  }
  return turn;
}

bool Alternation::new_side_is_violated() const {
  return result_.runs[measured_.runs.back()].verdict == Verdict::violated;
}

void Alternation::alternate(const Values& slice, const Values& whole) {
  using Next = SequentialTest::Next;
  while (!new_side_is_violated()) {
    const Next next = test_for(result_, measured_).next(measured_);
    if (next == Next::answer) break;
    if (next == Next::end_of_budget) {
      measured_.ending = PairedCell::Ending::budget;
      return;
    }
    RunPair pair = run_another_pair(next == Next::slices ? slice : whole).pair;
    (next == Next::slices ? measured_.slices : measured_.wholes).push_back(std::move(pair));
  }
  measured_.ending = PairedCell::Ending::answer;
}

void Alternation::measure() {
  const Turn pilot = warm_up(sizes_.pilot());
  const Values whole = sizes_.whole(std::ranges::max(pilot.runs, {}, &Run::seconds));
  const Turn first = run_whole(whole);

  const double set_up = (pilot.pair.seconds - pilot.runs[kBase].seconds() - pilot.runs[kNew].seconds()) / 2;
  const Values slice = sizes_.slice(first.runs, whole, from_seconds(set_up));
  if (!whole.empty()) measured_.shortened_whole = sizes_.describe(whole);
  measured_.slice = sizes_.describe(slice);
  (slice == whole ? measured_.slices : measured_.wholes).push_back(first.pair);
  alternate(slice, whole);
  if (!status_.visible()) spdlog::info("{}: {}", one_line(cell_.name), counted(std::ssize(measured_.slices), "pair"));
}

}  // namespace stockbench
