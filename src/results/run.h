#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/verdict.h"
#include "model/witness.h"
#include "model/workload_traits.h"
#include "results/column.h"

namespace stockbench {

inline constexpr std::array<double, 12> kLatencyShares = {0.1,  0.25, 0.5,   0.75,  0.9,    0.95,
                                                          0.98, 0.99, 0.995, 0.999, 0.9999, 1};

// Each value is as ValueType holds it, so a duration is in nanoseconds.
// It is empty where the setting was not set, or where the workload does not use it.
using RunSettings = EnumArray<SettingId, std::optional<double>, kSettingIds.size()>;

RunSettings run_settings(const Settings& settings, const SettingUse& use);
// As it would be typed; "none" if it is empty.
std::string typed_value(const RunSettings& settings, SettingId id);

// As in "pool 20 instead of 10".
std::vector<std::string> setting_differences(const RunSettings& base, const RunSettings& now);

// The workload that ran. Results call it the strategy.
struct RunStrategy {
  std::string name;
  bool is_control = false;
  std::optional<ChartStyle> style = {};
  std::string params = {};  // a script's

  static RunStrategy of(std::string name, const WorkloadTraits& traits) {
    return {std::move(name), traits.is_control, traits.style};
  }
};

struct ColumnLimit {
  Column column;
  std::optional<double> least;
  std::optional<double> most;
};

// The last steps of the requests in a lost update, a duplicate or a deadlock.
struct Timeline {
  struct Step {
    int64_t request = 0;
    double start_ms = 0;
    double end_ms = 0;
    std::string text;
    std::string result;
    bool is_deadlock_victim = false;
  };

  std::string kind;
  std::vector<Step> steps;
};

// Why a run got its verdict, and what the charts need. Its size is bounded.
struct Evidence {
  struct Finding {
    std::string kind;
    std::string text;
  };
  // One of a fixed number of equal parts of the run.
  struct Slice {
    double sales = 0;
    std::optional<double> latency_p99_ms;
  };

  // One request of a service's flow.
  struct StepLatency {
    std::string name;
    int64_t count = 0;
    double p50_ms = 0;
    double p99_ms = 0;
    double max_ms = 0;
  };

  std::vector<TestedItem> tested;  // only in the first run of its cell
  std::vector<StepLatency> steps;
  std::vector<Finding> findings;
  std::optional<Timeline> timeline;
  std::optional<Witness> witness;  // from the search; only in the first run of its cell
  std::optional<std::string> innodb_deadlock;
  std::vector<double> latency_curve_ms;           // at kLatencyShares; empty if no request was timed
  std::vector<double> sale_latency_curve_ms;      // the same, for sales alone
  std::optional<double> steady_sales_per_second;  // without the end of the run, in which no more requests arrive
  std::vector<Slice> over_time;
  std::vector<ColumnLimit> limits;
  std::optional<int64_t> capacity_search;  // with `rate = auto`, the number of the search that chose this run's rate

  // The first finding that says why the run is inconclusive, or null.
  const Finding* first_doubt() const;
};

// How the search of a run's cell ended.
enum class SearchOutcome { held, broke, incomplete };
inline constexpr std::array<std::string_view, 3> kSearchOutcomeNames = {"held", "broke", "incomplete"};
inline std::string_view name_of(SearchOutcome outcome) { return kSearchOutcomeNames[static_cast<size_t>(outcome)]; }

// One repeat of one cell: a row of result.json and runs.csv.
struct Run {
  std::string scenario;
  std::string case_name;
  RunStrategy strategy;
  int64_t repeat = 1;
  RunSettings settings;
  Verdict verdict = Verdict::inconclusive;
  std::optional<SearchOutcome> search = {};
  std::set<Verdict> expect;
  PerColumn<std::optional<double>> measures;  // empty where nothing was measured
  Evidence evidence;

  // What the verdict was before the search.
  Verdict verdict_under_load() const;
  bool expects(Verdict wanted) const;
  // To the last answer; zero if nothing was timed.
  double seconds() const { return measures[Column::seconds].value_or(0); }
};

}  // namespace stockbench
