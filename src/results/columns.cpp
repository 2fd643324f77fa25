#include "results/columns.h"

#include <cmath>

namespace stockbench {
namespace {

constexpr std::array kPhaseNames = {"thread", "pool", "lock", "sql", "commit", "redis", "service", "work", "backoff"};
constexpr std::array kDeadlockCauseNames = {"foreign_key", "shared_upgrade", "lock_order", "other"};

using Over = Column::Over;
using Facts = const RunFacts&;

Json count_or_null(const std::optional<int64_t>& count) { return count ? Json(*count) : Json(); }
Json millis(const std::optional<Nanos>& span) { return span ? measured(in_millis(*span)) : Json(); }
Json per_second(int64_t count, Nanos span) { return measured(static_cast<double>(count) / in_seconds(span)); }
// A service's insides cannot be seen.
Json if_inside(Facts run, Json value) { return run.race.run.needs.external ? Json() : std::move(value); }

void add_outcomes(std::vector<Column>& columns) {
  const auto add = [&](Outcome outcome) {
    const bool has_cause = outcome >= Outcome::failed_deadlock && outcome <= Outcome::failed_pool_timeout;
    columns.push_back({std::string(name_of(outcome)), Over::median, [=](Facts run) {
                         return has_cause ? if_inside(run, run.audit.told(outcome)) : Json(run.audit.told(outcome));
                       }});
  };
  for (const Outcome outcome : {Outcome::sold, Outcome::sold_out, Outcome::refused, Outcome::cancelled}) add(outcome);
  columns.push_back({"failed", Over::median, [](Facts run) { return Json(run.audit.failed()); }});
  for (auto outcome = static_cast<size_t>(Outcome::unknown); outcome < kOutcomeNames.size(); ++outcome) {
    add(static_cast<Outcome>(outcome));
  }
  add(Outcome::pending);
  columns.push_back({"failed_share", Over::worst, [](Facts run) {
                       const int64_t unserved = run.audit.failed() + run.audit.told(Outcome::unknown);
                       return measured(static_cast<double>(unserved) / static_cast<double>(run.timings.timed_requests));
                     }});
}

void add_audit(std::vector<Column>& columns) {
  const auto add = [&](const char* name, Over over, Audit::Count Audit::*count) {
    columns.push_back({name, over, [count](Facts run) { return count_or_null(run.audit.*count); }});
  };
  add("final_stock", Over::median, &Audit::final_stock);
  add("order_rows", Over::median, &Audit::order_rows);
  add("lost_updates", Over::worst, &Audit::lost_updates);
  add("stale_writes", Over::worst, &Audit::stale_writes);
  add("oversold", Over::worst, &Audit::oversold);
  add("undersold", Over::worst, &Audit::undersold);
  add("duplicates", Over::worst, &Audit::duplicates);
  add("missing_orders", Over::worst, &Audit::missing_orders);
  add("orphan_orders", Over::worst, &Audit::orphan_orders);
  add("overtaken", Over::median, &Audit::overtaken);
}

void add_load(std::vector<Column>& columns) {
  columns.push_back(
      {"deadlocks", Over::worst, [](Facts run) { return if_inside(run, run.race.view.totals.all_deadlocks()); }});
  for (size_t cause = 0; cause < kDeadlockCauseNames.size(); ++cause) {
    columns.push_back({fmt::format("deadlocks_{}", kDeadlockCauseNames[cause]), Over::worst,
                       [cause](Facts run) { return if_inside(run, run.race.view.totals.deadlocks[cause]); }});
  }
  columns.push_back(
      {"deadlocks_server_wide", Over::worst, [](Facts run) { return count_or_null(run.race.server_deadlocks); }});
  const auto add = [&](const char* name, int64_t Counters::*count) {
    columns.push_back({name, Over::median, [count](Facts run) { return if_inside(run, run.race.view.totals.*count); }});
  };
  add("retries", &Counters::retries);
  add("sql_statements", &Counters::sql_statements);
  add("redis_commands", &Counters::redis_commands);
}

void add_speed(std::vector<Column>& columns) {
  columns.insert(
      columns.end(),
      {{"seconds", Over::median, [](Facts run) { return measured(in_seconds(run.timings.length)); }},
       {"requests_per_second", Over::median_with_interval,
        [](Facts run) { return per_second(run.timings.timed_requests, run.timings.length); }},
       {"sales_seconds", Over::median,
        [](Facts run) { return run.timings.last_sale ? measured(in_seconds(*run.timings.last_sale)) : Json(); }},
       {"sales_per_second", Over::median_with_interval, [](Facts run) {
          return run.timings.last_sale ? per_second(run.audit.told(Outcome::sold), *run.timings.last_sale) : Json();
        }}});
}

void add_latency(std::vector<Column>& columns, const std::string& prefix, std::optional<Latency> Timings::*latency) {
  columns.push_back({prefix + "latency_mean_ms", Over::median,
                     [=](Facts run) { return run.timings.*latency ? millis((run.timings.*latency)->mean) : Json(); }});
  const std::pair<const char*, double> ranks[] = {
      {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p999", 0.999}, {"max", 1}};
  for (const auto& rank : ranks) {
    const double share = rank.second;
    columns.push_back({fmt::format("{}latency_{}_ms", prefix, rank.first),
                       share == 0.5 || share == 0.99 ? Over::median_with_interval : Over::median, [=](Facts run) {
                         return run.timings.*latency ? millis((run.timings.*latency)->at(share)) : Json();
                       }});
  }
}

void add_time_spent(std::vector<Column>& columns) {
  for (size_t phase = 0; phase < kPhaseNames.size(); ++phase) {
    const bool of_service = static_cast<Phase>(phase) == Phase::service;
    const bool always_seen = static_cast<Phase>(phase) == Phase::thread;
    columns.push_back({fmt::format("time_{}_ms", kPhaseNames[phase]), Over::median, [=](Facts run) {
                         if (!always_seen && of_service != run.race.run.needs.external) return Json();
                         return measured(in_millis(run.race.view.totals.time[phase]) /
                                         static_cast<double>(run.timings.timed_requests));
                       }});
  }
}

Json slept_per_round_trip(Facts run) {
  const Counters& totals = run.race.view.totals;
  return totals.round_trips_delayed > 0 ? millis(totals.delay_slept / totals.round_trips_delayed) : Json();
}

// Beyond the time that the quickest sale took, which is no backlog.
Json backlog(Facts run) {
  if (run.settings.rate == 0) return nullptr;
  return millis(
      std::max<Nanos>(longest_backlog(run.race.view) - (run.timings.sales ? run.timings.sales->least : 0s), 0s));
}

Json sales_stopped(Facts run) {
  if (!run.race.fault_time) return nullptr;
  const bool still_wanted = run.audit.undersold.value_or(1) > 0;
  return millis(longest_stop(run.race.view, *run.race.fault_time,
                             still_wanted ? std::optional(run.timings.length) : std::nullopt));
}

std::vector<Column> make_columns() {
  std::vector<Column> columns;
  add_outcomes(columns);
  add_audit(columns);
  add_load(columns);
  add_speed(columns);
  add_latency(columns, "", &Timings::all);
  add_latency(columns, "sale_", &Timings::sales);
  add_time_spent(columns);
  columns.insert(columns.end(), {{"rtt_slept_ms", Over::median, slept_per_round_trip},
                                 {"backlog_ms", Over::median, backlog},
                                 {"fault_at_ms", Over::median, [](Facts run) { return millis(run.race.fault_time); }},
                                 {"sales_stopped_ms", Over::median, sales_stopped},
                                 {"client_cpu_seconds", Over::median,
                                  [](Facts run) { return measured(in_seconds(run.race.client_cpu)); }}});
  return columns;
}

}  // namespace

const std::vector<Column>& measured_columns() {
  static const std::vector<Column> kColumns = make_columns();
  return kColumns;
}

Json setting_as_column(const Setting& setting, double value) {
  if (setting.type.is_unset(value)) return nullptr;
  if (const ValueType::Word* word = setting.type.word_for(value)) return word->text;
  const double number = setting.type.kind == ValueType::Kind::duration ? value / 1e6 : value;
  return number == std::floor(number) ? Json(static_cast<int64_t>(number)) : Json(number);
}

std::string setting_as_typed(const Setting& setting, const Json& column) {
  if (!column.is_number()) return column.is_null() ? "none" : text_of(column);
  const double scale = setting.type.kind == ValueType::Kind::duration ? 1e6 : 1;
  return setting.type.text(std::clamp(column.get<double>() * scale, 0.0, 1e18));
}

}  // namespace stockbench
