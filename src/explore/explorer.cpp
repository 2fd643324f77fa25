#include "explore/explorer.h"

namespace stockbench {

Explorer::Explorer(const Workload& workload, const Settings& settings, Servers& servers)
    : servers_(servers),
      run_(workload, settings, servers),
      checkpoint_(servers),
      requests_(settings),
      lock_tables_(servers.mysql()),
      scheduler_(lock_tables_),
      history_(std::make_unique<History>(settings, 0)) {
  for (size_t number = 0; number < static_cast<size_t>(settings.instances); ++number) {
    instances_.push_back(std::make_unique<Instance>(run_, *history_, number, &scheduler_));
  }
}

ScheduleResult Explorer::run_schedule(const ChooseMove& choose, Time deadline, Checkpoint::Restore restore) {
  checkpoint_.restore(restore);
  // The instances use the previous history until they have restarted.
  const std::unique_ptr<History> previous = std::move(history_);
  history_ = std::make_unique<History>(run_.context().settings, requests_.count());
  history_->control->start = Clock::now();
  for (const auto& instance : instances_) instance->restart(*history_);

  const ScheduleRun::Parts parts{run_.context(), requests_, instances_, scheduler_, servers_};
  ScheduleResult result = ScheduleRun(parts, *history_, deadline).run(choose);
  if (!result.given_up.empty()) return result;
  result.audit = audit_schedule();
  result.deadlocks = history_->view(requests_.count()).totals.all_deadlocks();
  return result;
}

// Asking Redis about evictions takes time, so that is done only for a schedule that went wrong.
Audit Explorer::audit_schedule() {
  const Settings& settings = run_.context().settings;
  const Observed observed = run_.fixture().observe(requests_.count());
  HistoryView view = history_->view(requests_.count());
  Audit first = audit(settings, view, observed);
  if (first.verdict == Verdict::correct || !view.interference.empty()) return first;
  view.interference = servers_.interference();
  return audit(settings, view, observed);
}

}  // namespace stockbench
