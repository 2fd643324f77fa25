#include "runner/race.h"

#include <cmath>

#include "audit/deadlock_report.h"
#include "runner/supervisor.h"

namespace stockbench {
namespace {

// Between a quarter and a half of the way through the run.
FaultControl::Progress fault_trigger(const Settings& settings, const Requests& requests) {
  const double share = 0.25 + 0.25 * Random(static_cast<uint64_t>(settings.seed), UINT64_MAX).fraction();
  return {
      .sales = static_cast<int64_t>(share * static_cast<double>(requests.possible_sales())),
      // A workload that fails most of its requests may never make that many sales.
      .answers = static_cast<int64_t>(std::ceil(share * static_cast<double>(requests.count()))),
      .elapsed = settings.duration > 0s ? std::chrono::duration_cast<Nanos>(share * settings.duration) : Nanos::max()};
}

std::unique_ptr<History> make_history(const Settings& settings, const Requests& requests) {
  auto history = std::make_unique<History>(settings, requests.count());
  history->control->issued = settings.threads;  // each thread's first request
  history->fault->arm(fault_trigger(settings, requests));
  Arrivals arrivals(settings);
  for (RequestId id = 1; settings.rate > 0 && id <= requests.count(); ++id)
    history->requests[id].arrived = arrivals.next();
  return history;
}

bool died_with_its_instance(const Record& record, const Supervisor::Report& report) {
  if (!report.killed_instance || !record.has(Flag::started)) return false;
  // In a run that finished, nothing else leaves a request unanswered, even if its record is incomplete.
  return report.finished || (record.instance == *report.killed_instance && record.arrived <= report.fault_time);
}

// Gives an outcome to each request that died with its instance, or that the timeout cut off.
void close_unanswered(History& history, int64_t count, const Supervisor::Report& report) {
  for (RequestId id = 1; id <= count; ++id) {
    Record& record = history.requests[id];
    if (record.outcome != Outcome::pending) continue;
    const bool killed = died_with_its_instance(record, report);
    record.answered = std::max(record.arrived, killed ? report.fault_time.value_or(0s) : report.length);
    if (!record.has(Flag::started)) continue;
    record.set(killed ? Flag::excused : Flag::unsettled);
    const Outcome failure = killed ? Outcome::failed_connection : Outcome::failed_other;
    record.outcome = record.has(Flag::commit_sent) ? Outcome::unknown : failure;
  }
}

}  // namespace

Race run_race(const Workload& workload, const Settings& settings, Servers& servers, const OnProgress& on_progress) {
  const PreparedRun run(workload, settings, servers);
  const FaultInfo* fault = fault_of(settings);
  if (fault != nullptr && fault->prepare) fault->prepare(servers);
  const Requests requests(settings);
  Race race;
  race.run = run.context();
  race.history = make_history(settings, requests);
  History& history = *race.history;

  const std::optional<int64_t> deadlocks_before = servers.mysql().deadlock_count();
  const Supervisor::Report report = Supervisor(run, requests, history, servers).supervise(on_progress);
  race.client_cpu = report.client_cpu;
  race.fault_time = report.fault_time;

  const int64_t count =
      settings.is_open_ended() ? std::min(history.control->issued.load(), requests.count()) : requests.count();
  close_unanswered(history, count, report);
  race.observed = run.fixture().observe(count);
  race.view = history.view(count);
  race.view.cut_short = !report.finished;
  race.view.fault_struck = report.fault_time.has_value();
  if (race.view.fault_struck && fault->explain) race.view.fault_effect = fault->explain(race.view.totals);
  if (race.view.interference.empty() && race.run.needs.redis) race.view.interference = servers.interference();

  const std::optional<int64_t> deadlocks_after = servers.mysql().deadlock_count();
  const bool counter_began_again = fault != nullptr && fault->restarts == Server::mysql;
  if (deadlocks_before && deadlocks_after && !counter_began_again)
    race.server_deadlocks = *deadlocks_after - *deadlocks_before;
  if (race.view.totals.all_deadlocks() > 0) {
    const std::optional<std::string> status = servers.mysql().innodb_status();
    race.deadlock_report_was_denied = !status;
    race.view.deadlock_report =
        own_deadlock_report(status.value_or(""), [&](int64_t id) { return history.connections.contains(id); });
  }
  return race;
}

}  // namespace stockbench
