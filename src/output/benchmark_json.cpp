#include <cmath>

#include "output/writers.h"

namespace stockbench {

// One row per name, the median: two of the three readers take a repeated name for a change. Smaller is better in
// all of them, so speed is given as the time per sale. compare.py crashes on a null, so such a row is left out.
// So is a cell that broke: none of them reads the label, and they would chart its speed like any other.
std::string benchmark_json(const Summary& summary) {
  Json rows = Json::array();
  for (const CellSummary& cell : summary.cells) {
    const auto speed = cell.number(Column::sales_per_second);
    const auto p99 = cell.number(Column::sale_latency_p99_ms);
    if (!cell.is_shown || !cell.has_valid_timings() || !speed || !p99) continue;
    const double sold = cell.number(Column::sold).value_or(1);
    const std::pair<const char*, double> measures[] = {{"time_per_sale", 1e9 / *speed},
                                                       {"sale_latency_p99", *p99 * 1e6}};
    for (const auto& [measure, nanos] : measures) {
      const std::string name = fmt::format("{}/{}", cell.label(), measure);
      rows.push_back({{"name", name},
                      {"run_name", name},
                      {"run_type", "iteration"},
                      {"repetition_index", 0},
                      {"iterations", std::llround(sold)},
                      {"threads", std::llround(cell.setting(SettingId::threads).value_or(1))},
                      {"real_time", measured(nanos)},
                      {"cpu_time", measured(cell.number(Column::client_cpu_seconds).value_or(0) * 1e9 / sold)},
                      {"time_unit", "ns"},
                      {"label", name_of(cell.verdict)}});
    }
  }
  const Json context = {{"json_schema_version", 1},
                        {"date", summary.environment.started_at},
                        {"num_cpus", summary.environment.cores},
                        {"caches", Json::array()}};
  return dumped({{"context", context}, {"benchmarks", rows}}, 2) + "\n";
}

}  // namespace stockbench
