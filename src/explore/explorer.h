#pragma once

#include "explore/checkpoint.h"
#include "explore/schedule_run.h"

namespace stockbench {

// Hosts every instance in this process, and runs and audits one schedule at a time on the real servers.
class Explorer {
 public:
  Explorer(const Workload& workload, const Settings& settings, Servers& servers);

  // After a schedule that was given up, the explorer is of no further use.
  ScheduleResult run_schedule(const ChooseMove& choose, Time deadline,
                              Checkpoint::Restore restore = Checkpoint::Restore::quick);

 private:
  Audit audit_schedule();

  Servers& servers_;
  PreparedRun run_;
  Checkpoint checkpoint_;
  Requests requests_;
  LockTables lock_tables_;
  StepScheduler scheduler_;
  std::unique_ptr<History> history_;  // of the latest schedule; it must outlive the instances
  std::vector<std::unique_ptr<Instance>> instances_;
};

}  // namespace stockbench
