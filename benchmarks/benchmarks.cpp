#include <benchmark/benchmark.h>

#include "base/random.h"
#include "measure/measure.h"
#include "output/writers.h"
#include "results/result_file.h"
#include "session/catalog.h"
#include "session/session.h"
#include "store/pool.h"

namespace stockbench {
namespace {

Settings settings_for(int64_t requests) {
  return resolve({{SettingId::requests, requests}, {SettingId::threads, 64}}, {});
}

// One permit, so that every turn is a hand-off once there are several threads.
void pool_hand_off(benchmark::State& state) {
  struct Slot {
    static bool broken() { return false; }
  };
  static History history(settings_for(1), 1);
  static Pool<Slot> pool({1, 1min}, [] { return std::make_unique<Slot>(); });
  StepContext steps(history, static_cast<size_t>(state.thread_index()), {}, nullptr);
  while (state.KeepRunning()) benchmark::DoNotOptimize(pool.take(steps));
}
BENCHMARK(pool_hand_off)->Threads(1)->Threads(8)->Threads(64)->UseRealTime();

void record_a_step(benchmark::State& state) {
  History history(settings_for(1), 1);
  StepContext steps(history, 0, {}, nullptr);
  while (state.KeepRunning()) const ActiveStep step(steps, {Step::Kind::sql, Phase::sql, "COMMIT"});
}
BENCHMARK(record_a_step);

// Half the requests buy, one after another, with absolute writes; the rest find the stock sold out.
Race orderly_race(const Settings& settings) {
  Race race;
  race.history = std::make_unique<History>(settings, settings.requests);
  race.observed = {{0}, {}, {{settings.stock, std::vector<bool>(static_cast<size_t>(settings.requests))}}};
  for (RequestId id = 1; id <= settings.requests; ++id) {
    Record& record = race.history->requests[id];
    record.arrived = record.earliest_effect = id * 1us;
    record.answered = record.arrived + Nanos(Random(1, id).below(1000));
    record.set(Flag::started);
    record.set(Flag::absolute_write);
    record.outcome = id <= settings.stock ? Outcome::sold : Outcome::sold_out;
    race.history->requests.set_read(id, 0, static_cast<int32_t>(settings.stock - id + 1));
    (*race.observed.order_readings.front().has_order)[id - 1] = id <= settings.stock;
  }
  race.view = race.history->close(settings.requests);
  return race;
}

void audit_and_summarise(benchmark::State& state) {
  const Cell cell{"", "", WorkloadName::of("pessimistic-write").load(), settings_for(state.range(0))};
  const Race race = orderly_race(cell.settings);
  while (state.KeepRunning()) benchmark::DoNotOptimize(measure_run(cell, 1, race));
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(audit_and_summarise)->RangeMultiplier(10)->Range(10'000, 10'000'000)->Unit(benchmark::kMillisecond);

void write_results(benchmark::State& state) {
  const Cell cell{"", "", WorkloadName::of("pessimistic-write").load(), settings_for(1000)};
  Result result;
  result.runs.assign(static_cast<size_t>(state.range(0)), measure_run(cell, 1, orderly_race(cell.settings)));
  for (size_t run = 0; run < result.runs.size(); ++run) {
    const size_t threads = run / 10 + 1;
    result.runs[run].settings[SettingId::threads] = threads;
  }
  while (state.KeepRunning()) {
    const Summary summary(result);
    benchmark::DoNotOptimize(result_json(result, summary) + runs_csv(result) + summary_text(summary, Markup::plain));
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(write_results)->RangeMultiplier(10)->Range(100, 10'000)->Unit(benchmark::kMillisecond);

// The time is from the start of the race to its last sale.
void race_end_to_end(benchmark::State& state, const Cell& cell) {
  static Servers servers({.mysqld = {.connections = 20}, .needs_redis = true});
  while (state.KeepRunning()) {
    const Run run = measure_run(cell, 1, run_race(*cell.workload, cell.settings, servers));
    state.SetIterationTime(run.measures[Column::sales_seconds].value_or(0));
    state.counters["sales_per_second"] = run.measures[Column::sales_per_second].value_or(0);
    state.SetLabel(std::string(name_of(run.verdict)));
  }
}

}  // namespace
}  // namespace stockbench

int main(int count, char** words) {
  using namespace stockbench;
  benchmark::Initialize(&count, words);
  const auto run = [] {
    for (const Cell& cell : make_plan(load_scenario("default"), {}, 1).cells) {
      benchmark::RegisterBenchmark(("race/" + cell.name).c_str(), race_end_to_end, cell)
          ->UseManualTime()
          ->Iterations(1)
          ->Unit(benchmark::kMillisecond);
    }
    benchmark::RunSpecifiedBenchmarks();
  };
  return succeeds(run) ? 0 : 1;
}
