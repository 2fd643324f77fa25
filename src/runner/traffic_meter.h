#pragma once

#include <map>
#include <mutex>
#include <set>

#include "history/history.h"
#include "proxy/exchange.h"
#include "step/step.h"
#include "workload/run_context.h"

namespace stockbench {

// Counts and times what a service sends through its proxies during one race. It also adds the delays, and asks for the
// fault. It cannot tell which request a statement belongs to, so background jobs are counted too.
class TrafficMeter : public TrafficObserver {
 public:
  // `history` must stay until `stop`.
  TrafficMeter(RunContext run, History& history) : run_(std::move(run)), history_(&history) {}

  void arrived(const ExchangeRef& exchange) override;
  void answered(const ExchangeRef& exchange) override;
  void returned(const Exchange& exchange) override;

  void stop() override;
  // These are for after `stop`. The service's time, which the buyers measured, includes that of its statements.
  void add_to(Counters& totals) const;
  int64_t connections() const { return std::ssize(transactions_); }

 private:
  bool asks_for_fault(const Call& call);
  bool commits_a_write(const Call& call) const;
  void note_delays(const Exchange& exchange);
  // Gives true if it has committed a write with no COMMIT.
  bool note_writes(const Exchange& exchange);
  void note_statement(const Exchange& exchange);

  RunContext run_;
  Delays delays_ = Delays::of(run_.settings);
  std::mutex mutex_;
  History* history_;  // null after `stop`
  Counters counters_;
  std::map<int64_t, std::vector<std::string>> transactions_;  // the statements of each MySQL session's open one
  std::set<int64_t> have_written_;  // the MySQL sessions whose open transaction has; only with `commit-delay`
  ExchangeRef held_for_fault_;
};

}  // namespace stockbench
