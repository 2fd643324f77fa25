#include "runner/traffic_meter.h"

#include "store/sql_statement.h"
#include "workload/deadlock_cause.h"

namespace stockbench {
namespace {

// A transaction with more is a batch job's, and would otherwise take memory without limit.
constexpr size_t kMostStatementsKept = 1000;

bool is_commit(std::string_view text) {
  const std::optional<SqlToken> verb = take_token(text);
  return verb && equals_in_any_case(verb->text, "commit");
}

Delay round_trip_of(const Call& call) {
  return call.server == Server::redis ? Delay::redis_round_trip : Delay::round_trip;
}

}  // namespace

void TrafficMeter::arrived(const ExchangeRef& exchange) {
  const std::lock_guard lock(mutex_);
  if (history_ == nullptr) {
    exchange->send();
  } else if (asks_for_fault(exchange->call)) {
    held_for_fault_ = exchange;
    history_->control->attention.raise();
  } else {
    const Nanos replication = commits_a_write(exchange->call) ? delays_.commit : 0s;
    exchange->send_at(exchange->arrived + delays_.length(round_trip_of(exchange->call)) + replication);
  }
}

bool TrafficMeter::commits_a_write(const Call& call) const {
  return call.server == Server::mysql && have_written_.contains(call.session) && is_commit(call.text);
}

void TrafficMeter::note_delays(const Exchange& exchange) {
  Nanos held = exchange.sent - exchange.arrived;
  const Delay delay = round_trip_of(exchange.call);
  const Nanos round_trip = delays_.length(delay);
  if (commits_a_write(exchange.call)) {
    counters_.slept_for(Delay::commit).add(held - round_trip);
    held = round_trip;
  }
  if (round_trip > 0s) counters_.slept_for(delay).add(held);
}

bool TrafficMeter::note_writes(const Exchange& exchange) {
  const Call& call = exchange.call;
  const Answer& answer = exchange.answer;
  if (delays_.commit == 0s || call.server != Server::mysql || call.kind == Call::Kind::other) return false;
  const SqlStatement statement(call.text);
  const bool wrote = (!answer.has_result_set && answer.rows > 0) || statement.calls_procedure();
  if (wrote && answer.error.empty()) have_written_.insert(call.session);
  if (answer.in_transaction) return false;
  const bool had_written = have_written_.erase(call.session) > 0;
  return had_written && answer.error.empty() && !is_among(statement.verb(), {"commit", "rollback"});
}

bool TrafficMeter::asks_for_fault(const Call& call) {
  if (run_.settings.fault == FaultId::none || call.server != Server::mysql || !history_->control->go.raised())
    return false;
  FaultControl& fault = *history_->fault;
  const bool is_due =
      !fault.is_requested() && fault.is_due({fault.sales() + 1, history_->control->answered, history_->elapsed()});
  return is_due && SqlStatement(call.text).writes_rows() && fault.try_to_request(0);
}

void TrafficMeter::answered(const ExchangeRef& exchange) {
  const std::lock_guard lock(mutex_);
  if (history_ == nullptr || !history_->control->go.raised()) {
    exchange->reply();
    return;
  }
  if (!exchange->answer.is_lost) note_delays(*exchange);
  Time reply = Clock::now();
  // The proxy changes no command, so here it can only hold the reply.
  if (note_writes(*exchange)) {
    reply += delays_.commit;
    ++counters_.commits_delayed_after_unlock;
    exchange->reply_at(reply);
  } else {
    exchange->reply();
  }
  const Nanos time = reply - exchange->arrived;
  const bool is_counted = exchange->call.kind != Call::Kind::other;
  if (exchange->call.server == Server::redis) {
    counters_.time_in(Phase::redis) += time;
    if (is_counted) ++counters_.redis_commands;
    return;
  }
  counters_.time_in(is_commit(exchange->call.text) ? Phase::commit : Phase::sql) += time;
  if (is_counted) note_statement(*exchange);
}

void TrafficMeter::returned(const Exchange& exchange) {
  if (!exchange.reply_was_delayed()) return;
  const Nanos late = Clock::now() - exchange.reply_time();
  const std::lock_guard lock(mutex_);
  if (history_ != nullptr) counters_.slept_for(Delay::commit).add(delays_.commit + late);
}

void TrafficMeter::note_statement(const Exchange& exchange) {
  ++counters_.sql_statements;
  const auto [entry, is_new] = transactions_.try_emplace(exchange.call.session);
  if (is_new) history_->connections.add(exchange.call.connection_id);
  std::vector<std::string>& statements = entry->second;
  if (exchange.answer.error_kind == StoreError::Kind::deadlock)
    ++counters_.deadlocks_on(deadlock_cause(statements, exchange.call.text, run_));
  if (!exchange.answer.in_transaction) {
    statements.clear();
  } else if (statements.size() < kMostStatementsKept) {
    statements.push_back(exchange.call.text);
  }
}

void TrafficMeter::stop() {
  const std::lock_guard lock(mutex_);
  history_ = nullptr;
  if (held_for_fault_) held_for_fault_->send();
}

void TrafficMeter::add_to(Counters& totals) const {
  totals.add(counters_);
  const Nanos in_servers =
      counters_.time_in(Phase::sql) + counters_.time_in(Phase::commit) + counters_.time_in(Phase::redis);
  totals.time_in(Phase::service) -= std::min(totals.time_in(Phase::service), in_servers);
}

}  // namespace stockbench
