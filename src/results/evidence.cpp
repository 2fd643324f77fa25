#include <algorithm>
#include <set>

#include "base/text.h"
#include "results/record.h"

namespace stockbench {
namespace {

constexpr size_t kTimelineSteps = 24;
constexpr size_t kLongestDeadlockReport = 6000;

using Steps = std::span<const TracedStep>;

// InnoDB keeps only its latest deadlock, which on a shared server may be somebody else's.
Json own_deadlock_report(const std::string& status, const ConnectionLog& connections) {
  const size_t start = status.find("*** (1) TRANSACTION:");
  const size_t verdict = status.find("*** WE ROLL BACK", start);
  if (verdict == std::string::npos) return nullptr;
  std::string report;
  bool ours = false;
  for (const std::string& line : split(status.substr(start, status.find('\n', verdict) - start), '\n')) {
    constexpr std::string_view kLabel = " thread id ";
    if (const size_t label = line.find(kLabel); label != std::string::npos) {
      ours |= connections.contains(std::strtoll(line.c_str() + label + kLabel.size(), nullptr, 10));
    }
    const bool row_dump = line.starts_with(' ') && line.find("; hex ") != std::string::npos;
    if (!row_dump && !line.empty()) report += line + "\n";
  }
  return ours ? Json(shortened(report, kLongestDeadlockReport)) : Json();
}

// The first victim, and a request that stood blocked while the victim's last step ran.
std::vector<RequestId> first_deadlock(Steps steps, Nanos& until) {
  const auto victim =
      std::ranges::find(steps, kDeadlockVictim, [](const TracedStep& step) { return step.result.view(); });
  if (victim == steps.end()) return {};
  const auto verb = [](const TracedStep& step) { return step.text.view().substr(0, 6); };
  const TracedStep* rival = nullptr;
  for (const TracedStep& step : steps) {
    if (step.request == victim->request || step.request == 0 || verb(step) != verb(*victim)) continue;
    if (step.start > victim->end || step.end < victim->start || step.result.view() == kDeadlockVictim) continue;
    if (rival == nullptr || step.end < rival->end) rival = &step;
  }
  until = victim->end;
  if (rival == nullptr) return {victim->request};
  until = std::max(until, rival->end);
  return {rival->request, victim->request};
}

Json timeline(const RunFacts& run) {
  const Steps steps = run.race.history->trace.steps();
  const auto example = std::ranges::find_if(run.audit.findings, [](const Finding& finding) {
    return finding.kind == Finding::Kind::lost_update || finding.kind == Finding::Kind::duplicate;
  });
  const bool deadlock = example == run.audit.findings.end();
  Nanos until = Nanos::max();
  const std::vector<RequestId> requests = deadlock ? first_deadlock(steps, until) : example->requests;

  std::vector<const TracedStep*> chosen;
  std::set<RequestId> seen;
  for (const TracedStep& step : steps) {
    if (step.start > until || std::ranges::count(requests, step.request) == 0) continue;
    chosen.push_back(&step);
    seen.insert(step.request);
  }
  if (requests.empty() || seen.size() < requests.size()) return nullptr;  // the trace was full by then
  std::ranges::stable_sort(chosen, {}, &TracedStep::end);
  Json listed = Json::array();
  for (const TracedStep* step : std::span(chosen).last(std::min(chosen.size(), kTimelineSteps))) {
    listed.push_back({{"request", step->request},
                      {"start_ms", measured(in_millis(step->start))},
                      {"end_ms", measured(in_millis(step->end))},
                      {"step", run.race.run.without_prefixes(step->text.view())},
                      {"result", step->result.view()}});
  }
  return {{"kind", deadlock ? "deadlock" : name_of(example->kind)}, {"steps", listed}};
}

Json findings(const RunFacts& run) {
  Json listed = Json::array();
  const auto add = [&](std::string_view kind, std::string_view text) {
    listed.push_back({{"kind", kind}, {"text", text}});
  };
  for (const Finding& finding : run.audit.findings) add(name_of(finding.kind), finding.text);
  if (const FirstMessage& remark = run.race.history->messages->remark; remark.present()) add("remark", remark.text());
  if (run.race.view.totals.all_deadlocks() > 0 && !run.race.innodb_status) {
    add("remark", "InnoDB's deadlock report is left out, because the account lacks the PROCESS privilege.");
  }
  return listed;
}

Json over_time(const Timings& timings) {
  Json sales = Json::array();
  Json p99 = Json::array();
  for (const Slice& slice : timings.slices) {
    sales.push_back(slice.sales);
    p99.push_back(slice.p99 ? measured(in_millis(*slice.p99)) : Json());
  }
  return {{"sales", sales}, {"latency_p99_ms", p99}};
}

}  // namespace

Json make_evidence(const RunFacts& run, const std::vector<Limit>& limits) {
  Json evidence = {{"findings", findings(run)}, {"timeline", timeline(run)}, {"innodb_deadlock", nullptr}};
  if (run.race.innodb_status) {
    evidence["innodb_deadlock"] = own_deadlock_report(*run.race.innodb_status, run.race.history->connections);
  }
  Json curve = Json::array();
  for (size_t at = 0; run.timings.all && at < kLatencyShares.size(); ++at) {
    curve.push_back({kLatencyShares[at], measured(in_millis(run.timings.all->percentiles[at]))});
  }
  evidence["latency_curve"] = curve;
  evidence["over_time"] = over_time(run.timings);
  evidence["limits"] = Json::array();
  for (const Limit& limit : limits) {
    evidence["limits"].push_back({{"column", limit.column},
                                  {"min", limit.least ? Json(*limit.least) : Json()},
                                  {"max", limit.most ? Json(*limit.most) : Json()}});
  }
  return evidence;
}

}  // namespace stockbench
