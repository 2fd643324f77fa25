#include "measure/evidence.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/json.h"
#include "base/text.h"

namespace stockbench {
namespace {

constexpr size_t kTimelineSteps = 24;

using Steps = std::span<const TracedStep>;

// The requests that a timeline shows.
struct Example {
  std::string kind;
  std::vector<RequestId> requests;
  Nanos until = Nanos::max();  // steps that start later are left out
};

// Enough to tell SELECT, INSERT, UPDATE and DELETE apart.
std::string_view verb_of(const TracedStep& step) { return step.text.view().substr(0, std::size("SELECT") - 1); }

// The first victim, and a request that stood blocked in a like statement while the victim's last step ran.
std::optional<Example> first_deadlock(Steps steps) {
  const auto victim = std::ranges::find_if(steps, &TracedStep::is_deadlock_victim);
  if (victim == steps.end()) return std::nullopt;
  const TracedStep* rival = nullptr;
  for (const TracedStep& step : steps) {
    const bool of_another_request = step.request != victim->request && step.request != 0;
    const bool overlaps = step.start <= victim->end && step.end >= victim->start;
    if (!of_another_request || !overlaps || step.is_deadlock_victim || verb_of(step) != verb_of(*victim)) continue;
    if (rival == nullptr || step.end < rival->end) rival = &step;
  }
  if (rival == nullptr) return Example{"deadlock", {victim->request}, victim->end};
  return Example{"deadlock", {rival->request, victim->request}, std::max(victim->end, rival->end)};
}

std::optional<Example> choose_example(const Audit& audit, Steps steps) {
  for (const Finding& finding : audit.findings) {
    if (finding.kind == Finding::Kind::lost_update || finding.kind == Finding::Kind::duplicate) {
      return Example{std::string(name_of(finding.kind)), finding.requests};
    }
  }
  return first_deadlock(steps);
}

double stored_millis(Nanos span) { return to_stored_precision(in_millis(span)).value_or(0); }

std::vector<double> curve_of(const std::optional<Latency>& latency) {
  if (!latency) return {};
  return latency->percentiles | std::views::transform(stored_millis) | std::ranges::to<std::vector>();
}

std::optional<Timeline> timeline_of(const RunFacts& run) {
  const Steps steps = run.race.history->trace.steps();
  const std::optional<Example> example = choose_example(run.audit, steps);
  if (!example || example->requests.empty()) return std::nullopt;

  std::vector<const TracedStep*> chosen;
  std::set<RequestId> traced;
  for (const TracedStep& step : steps) {
    if (step.start > example->until || !std::ranges::contains(example->requests, step.request)) continue;
    chosen.push_back(&step);
    traced.insert(step.request);
  }
  if (traced.size() < example->requests.size()) return std::nullopt;  // the trace was full by then
  std::ranges::stable_sort(chosen, {}, &TracedStep::end);

  Timeline timeline{example->kind, {}};
  for (const TracedStep* step : std::span(chosen).last(std::min(chosen.size(), kTimelineSteps))) {
    timeline.steps.push_back({.request = step->request,
                              .start_ms = stored_millis(step->start),
                              .end_ms = stored_millis(step->end),
                              .text = run.race.run.shown(step->text.view()),
                              .result = without_secrets(step->result.view()),
                              .is_deadlock_victim = step->is_deadlock_victim});
  }
  return timeline;
}

std::vector<Evidence::Finding> findings_of(const RunFacts& run) {
  std::vector<Evidence::Finding> findings;
  const auto add = [&](Finding::Kind kind, std::string_view text) {
    findings.push_back({std::string(name_of(kind)), without_secrets(text)});
  };
  for (const Finding& finding : run.audit.findings) add(finding.kind, finding.text);
  const FirstMessage& remark = run.race.history->messages->remark;
  if (remark.present()) add(Finding::Kind::remark, remark.text());
  if (!run.race.database_activity.empty()) add(Finding::Kind::remark, run.race.database_activity);
  if (const int64_t late = run.totals().commits_delayed_after_unlock; late > 0) {
    add(Finding::Kind::remark,
        fmt::format("{} had no COMMIT statement, so commit-delay came after the locks were released. With real "
                    "replication, such a write holds its locks longer, and the throughput can be lower.",
                    counted(late, "write")));
  }
  if (run.race.deadlock_report_was_denied) {
    add(Finding::Kind::remark,
        "InnoDB's deadlock report is left out, because the account lacks the PROCESS privilege.");
  }
  return findings;
}

}  // namespace

Evidence gather_evidence(const RunFacts& run) {
  Evidence evidence;
  evidence.findings = findings_of(run);
  evidence.timeline = timeline_of(run);
  if (!run.race.view.deadlock_report.empty()) evidence.innodb_deadlock = without_secrets(run.race.view.deadlock_report);
  const StepLatencies& steps = run.race.history->step_latencies;
  for (size_t place = 0; place < steps.size(); ++place) {
    const auto millis_at = [&](double share) { return stored_millis(steps.percentile(place, share)); };
    evidence.steps.push_back(
        {one_line(steps.name(place)), steps.count(place), millis_at(0.5), millis_at(0.99), millis_at(1)});
  }
  evidence.latency_curve_ms = curve_of(run.timings.all);
  evidence.sale_latency_curve_ms = curve_of(run.timings.sales);
  evidence.steady_sales_per_second = to_stored_precision(steady_sales_per_second(run.race.view, run.timings));
  for (const Slice& slice : run.timings.slices) {
    const auto p99 = slice.p99 ? std::optional(stored_millis(*slice.p99)) : std::nullopt;
    evidence.over_time.push_back({static_cast<double>(slice.sales), p99});
  }
  return evidence;
}

}  // namespace stockbench
