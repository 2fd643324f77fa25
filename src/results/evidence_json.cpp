#include "results/evidence_json.h"

#include <ranges>

#include "base/errors.h"
#include "base/text.h"
#include "history/step_trace.h"
#include "results/witness_json.h"

namespace stockbench {
namespace {

Json timeline_json(const std::optional<Timeline>& timeline) {
  if (!timeline) return nullptr;
  Json steps = Json::array();
  for (const Timeline::Step& step : timeline->steps) {
    steps.push_back({{"request", step.request},
                     {"start_ms", measured(step.start_ms)},
                     {"end_ms", measured(step.end_ms)},
                     {"step", step.text},
                     {"result", step.result}});
  }
  return {{"kind", timeline->kind}, {"steps", std::move(steps)}};
}

Json over_time_json(const std::vector<Evidence::Slice>& slices) {
  Json sales = Json::array();
  Json latencies = Json::array();
  for (const Evidence::Slice& slice : slices) {
    sales.push_back(std::llround(slice.sales));
    latencies.push_back(measured(slice.latency_p99_ms));
  }
  return {{"sales", std::move(sales)}, {"latency_p99_ms", std::move(latencies)}};
}

std::optional<double> number_at(const Json& array, size_t index) {
  return array.is_array() && index < array.size() ? number_of(array[index]) : std::nullopt;
}

std::optional<Timeline> read_timeline(const Json& stored) {
  const Json& steps = field(stored, "steps");
  if (!steps.is_array()) return std::nullopt;
  Timeline timeline{text_in(stored, "kind"), {}};
  for (const Json& step : steps) {
    const std::string result = text_in(step, "result");
    timeline.steps.push_back({.request = to_integer(text_in(step, "request")).value_or(0),
                              .start_ms = number_in(step, "start_ms").value_or(0),
                              .end_ms = number_in(step, "end_ms").value_or(0),
                              .text = text_in(step, "step"),
                              .result = result,
                              // Schema 1 stores this only as the step's result.
                              .is_deadlock_victim = result == kDeadlockVictim});
  }
  return timeline;
}

std::vector<Evidence::Slice> read_over_time(const Json& stored) {
  const Json& sales = field(stored, "sales");
  const Json& latencies = field(stored, "latency_p99_ms");
  std::vector<Evidence::Slice> slices;
  for (size_t index = 0; index < sales.size(); ++index) {
    slices.push_back({number_at(sales, index).value_or(0), number_at(latencies, index)});
  }
  return slices;
}

Json curve_json(const std::vector<double>& curve_ms) {
  Json curve = Json::array();
  for (const auto& [share, millis] : std::views::zip(kLatencyShares, curve_ms))
    curve.push_back({share, measured(millis)});
  return curve;
}

std::vector<double> read_curve(const Json& stored) {
  std::vector<double> curve_ms;
  for (const Json& share_and_millis : stored) {
    if (curve_ms.size() == kLatencyShares.size()) break;
    curve_ms.push_back(number_at(share_and_millis, 1).value_or(0));
  }
  return curve_ms;
}

ColumnLimit read_limit(const Json& stored) {
  const std::string name = text_in(stored, "column");
  const std::optional<Column> column = column_named(name);
  if (!column) throw InputError("a limit on the column '{}'", one_line(name));
  return {*column, number_in(stored, "min"), number_in(stored, "max")};
}

}  // namespace

Json evidence_json(const Evidence& evidence) {
  Json findings = Json::array();
  for (const Evidence::Finding& finding : evidence.findings) {
    findings.push_back({{"kind", finding.kind}, {"text", finding.text}});
  }
  Json limits = Json::array();
  for (const ColumnLimit& limit : evidence.limits) {
    limits.push_back({{"column", name_of(limit.column)}, {"min", or_null(limit.least)}, {"max", or_null(limit.most)}});
  }
  Json object = Json::object();
  append(object, "findings", std::move(findings));
  append(object, "timeline", timeline_json(evidence.timeline));
  if (const std::optional<Witness>& witness = evidence.witness) {
    append(object, "witness", Json{{"conditions", witness->conditions}, {"steps", events_json(witness->events)}});
  }
  append(object, "innodb_deadlock", or_null(evidence.innodb_deadlock));
  append(object, "latency_curve", curve_json(evidence.latency_curve_ms));
  if (!evidence.sale_latency_curve_ms.empty())
    append(object, "sale_latency_curve", curve_json(evidence.sale_latency_curve_ms));
  if (evidence.steady_sales_per_second) append(object, "steady_sales_per_second", *evidence.steady_sales_per_second);
  append(object, "over_time", over_time_json(evidence.over_time));
  append(object, "limits", std::move(limits));
  if (evidence.capacity_search) append(object, "capacity_search", *evidence.capacity_search);
  for (const TestedItem& item : evidence.tested) object["tested"].push_back({{"name", item.name}, {"text", item.text}});
  for (const Evidence::StepLatency& step : evidence.steps) {
    object["steps"].push_back({{"name", step.name},
                               {"count", step.count},
                               {"p50_ms", step.p50_ms},
                               {"p99_ms", step.p99_ms},
                               {"max_ms", step.max_ms}});
  }
  return object;
}

Evidence read_evidence(const Json& stored) {
  Evidence evidence;
  for (const Json& finding : field(stored, "findings")) {
    evidence.findings.push_back({text_in(finding, "kind"), text_in(finding, "text")});
  }
  evidence.timeline = read_timeline(field(stored, "timeline"));
  if (const Json& witness = field(stored, "witness"); witness.is_object()) {
    evidence.witness = Witness{text_in(witness, "conditions"), read_events(field(witness, "steps"))};
  }
  if (const Json& report = field(stored, "innodb_deadlock"); !report.is_null()) {
    evidence.innodb_deadlock = text_of(report);
  }
  evidence.latency_curve_ms = read_curve(field(stored, "latency_curve"));
  evidence.sale_latency_curve_ms = read_curve(field(stored, "sale_latency_curve"));
  evidence.steady_sales_per_second = number_in(stored, "steady_sales_per_second");
  evidence.capacity_search = to_integer(text_in(stored, "capacity_search"));
  evidence.over_time = read_over_time(field(stored, "over_time"));
  for (const Json& limit : field(stored, "limits")) evidence.limits.push_back(read_limit(limit));
  for (const Json& item : field(stored, "tested"))
    evidence.tested.push_back({text_in(item, "name"), text_in(item, "text")});
  for (const Json& step : field(stored, "steps")) {
    const auto millis = [&](const char* key) { return number_in(step, key).value_or(0); };
    evidence.steps.push_back({text_in(step, "name"), to_integer(text_in(step, "count")).value_or(0), millis("p50_ms"),
                              millis("p99_ms"), millis("max_ms")});
  }
  return evidence;
}

}  // namespace stockbench
