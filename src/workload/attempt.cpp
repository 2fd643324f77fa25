#include "workload/attempt.h"

namespace stockbench {

void Attempt::take_request(const Request& request) {
  request_ = request;
  has_stalled_ = false;
  steps_.set_request(request.id);
}

void Attempt::start() {
  progress_ = {};
  steps_.count_attempt();
  record().earliest_effect = instance_.history().elapsed();
}

void Attempt::spend_work() {
  if (progress_.has_worked || is_background()) return;
  progress_.has_worked = true;
  const Settings& settings = instance_.settings();
  if (settings.work > 0s) steps_.sleep({Step::Kind::sleep, Phase::work, "work"}, settings.work);
  if (!request_.stalls || settings.stall == 0s || has_stalled_) return;
  has_stalled_ = true;
  steps_.sleep({Step::Kind::sleep, Phase::work, "stall"}, settings.stall);
}

void Attempt::offer_to_fault() {
  if (instance_.settings().fault == FaultId::none || progress_.was_offered_to_fault || is_background()) return;
  progress_.was_offered_to_fault = true;
  History& history = instance_.history();
  FaultControl& fault = *history.fault;
  const int64_t sales_with_these = fault.sales() + std::ssize(represented());
  if (!fault.is_due({sales_with_these, history.control->answered, history.elapsed()})) return;
  if (!fault.try_to_request(instance_.number())) return;
  const ActiveStep step(steps_, {Step::Kind::fault, Phase::work, "the fault is injected", Step::Order::irrelevant});
  history.control->attention.raise();
  steps_.wait(fault.over(), kNever);
}

void Attempt::note_lock(Flag kind) {
  if (progress_.has_snapshot) record().set(Flag::snapshot_before_lock);
  record().set(kind);
}

void Attempt::note_commit_sent() {
  for (const RequestId id : represented()) record_of(id).set(Flag::commit_sent);
}

void Attempt::note_commit_refused() {
  for (const RequestId id : represented()) record_of(id).clear(Flag::commit_sent);
}

void Attempt::note_transaction_end() {
  represented_.reset();
  progress_.has_snapshot = false;
}

}  // namespace stockbench
