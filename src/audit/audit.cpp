#include "audit/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "audit/invariants.h"
#include "base/text.h"

namespace stockbench {
namespace {

struct Invariant {
  bool (*holds)(const Ledger&, Audit&);
  Verdict if_broken;
};

// Their findings are shown in this order.
constexpr std::array kInvariants = {
    Invariant{users_checks_hold, Verdict::violated},     Invariant{no_write_is_stale, Verdict::violated},
    Invariant{stock_matches_sales, Verdict::violated},   Invariant{nothing_is_oversold, Verdict::violated},
    Invariant{orders_match_sales, Verdict::violated},    Invariant{users_keep_their_limit, Verdict::violated},
    Invariant{nothing_is_undersold, Verdict::undersold},
};

bool nothing_was_understood(const HistoryView& history) {
  return std::ranges::all_of(history.records, [](const Record& record) {
    const bool is_unclear_failure = record.outcome == Outcome::failed_other && !record.has(Flag::abandoned);
    return is_unclear_failure || record.outcome == Outcome::unknown || record.outcome == Outcome::failed_connection;
  });
}

// Otherwise a run with no sale is undersold.
bool sold_nothing_unnoticed(const Ledger& ledger, const Audit& audit) {
  const bool cannot_tell_undersold = ledger.observed().stock.empty() || ledger.count_flagged(Flag::abandoned) > 0;
  return audit.told(Outcome::sold) == 0 && audit.verdict == Verdict::correct && cannot_tell_undersold;
}

bool lost_without_excuse(const Record& record) {
  const bool lost = record.outcome == Outcome::failed_connection || record.outcome == Outcome::unknown;
  return lost && !record.has(Flag::excused);
}

// Empty if the run can be judged.
std::string why_inconclusive(const Ledger& ledger, const Audit& audit) {
  const HistoryView& history = ledger.history();
  if (history.cut_short) {
    const int64_t not_started = audit.told(Outcome::pending);
    return fmt::format("The run was stopped at its timeout of {}{}.", duration_text(ledger.settings().timeout),
                       not_started > 0 ? fmt::format(", before {} had started", counted(not_started, "request")) : "");
  }
  if (nothing_was_understood(history)) return "No request got an answer that could be understood.";
  if (!history.unused_proxy.empty()) return history.unused_proxy;
  if (const int64_t unsettled = ledger.count_flagged(Flag::unsettled); unsettled > 0) {
    return fmt::format("{} got a success or a redirect that fits no rule. It is not known whether a sale was made.",
                       counted(unsettled, "request"));
  }
  if (ledger.settings().fault != FaultId::none && !history.fault_struck) {
    return "The fault was never injected: too few requests reached their critical section.";
  }
  if (const int64_t lost = std::ranges::count_if(history.records, lost_without_excuse); lost > 0) {
    return fmt::format(
        "{} lost a connection, got no answer or got a server error, and no injected fault explains that.",
        counted(lost, "request"));
  }
  if (!history.is_one_of_many && sold_nothing_unnoticed(ledger, audit))
    return "Nothing was sold, so nothing was tested.";
  return ledger.orders() != nullptr ? ledger.orders()->doubt : "";
}

// The first reading that fits the answers. If none does, the one that comes nearest.
const Orders* choose_reading(const Settings& settings, const HistoryView& history, const Observed& observed) {
  const std::vector<Orders>& readings = observed.order_readings;
  if (readings.size() <= 1) return readings.empty() ? nullptr : readings.data();
  const Orders* nearest = readings.data();
  int64_t fewest_errors = INT64_MAX;
  for (const Orders& reading : readings) {
    Audit trial;
    if (orders_match_sales(Ledger(settings, history, observed, &reading), trial)) return &reading;
    const int64_t errors =
        trial.missing_orders.value_or(0) + trial.orphan_orders.value_or(0) + trial.duplicates.value_or(0);
    if (errors >= fewest_errors || !reading.doubt.empty()) continue;
    fewest_errors = errors;
    nearest = &reading;
  }
  return nearest;
}

}  // namespace

std::string_view name_of(Finding::Kind kind) {
  constexpr std::array kNames = std::to_array<std::string_view>({"lost_update",
                                                                 "stock_mismatch",
                                                                 "oversold",
                                                                 "missing_order",
                                                                 "orphan_order",
                                                                 "repeated_order",
                                                                 "duplicate",
                                                                 "failed_check",
                                                                 "undersold",
                                                                 "unsafe",
                                                                 "cause",
                                                                 "deadlock_foreign_key",
                                                                 "deadlock_shared_upgrade",
                                                                 "deadlock_lock_order",
                                                                 "deadlock_gap_lock",
                                                                 "deadlock_other",
                                                                 "failures",
                                                                 "inconclusive",
                                                                 "not_audited",
                                                                 "remark"});
  static_assert(kNames.size() == static_cast<size_t>(Finding::Kind::remark) + 1);
  return kNames[static_cast<size_t>(kind)];
}

int64_t Audit::failed() const {
  return std::accumulate(outcomes.begin() + static_cast<int>(Outcome::failed_deadlock), outcomes.end(), int64_t{0});
}

bool Audit::may_be_behind() const {
  const bool has_too_much = oversold > 0 || orphan_orders > 0 || duplicates > 0;
  return verdict == Verdict::violated && !has_too_much;
}

const Finding* Audit::find(Finding::Kind kind) const {
  const auto found = std::ranges::find(findings, kind, &Finding::kind);
  return found == findings.end() ? nullptr : &*found;
}

Audit audit(const Settings& settings, const HistoryView& history, const Observed& observed) {
  const Ledger ledger(settings, history, observed, choose_reading(settings, history, observed));
  Audit audit;
  for (const Record& record : history.records) ++audit.outcomes[static_cast<size_t>(record.outcome)];
  for (const Invariant& invariant : kInvariants) {
    if (!invariant.holds(ledger, audit)) audit.verdict = std::max(audit.verdict, invariant.if_broken);
  }
  if (!history.cut_short) audit.overtaken = count_overtaken(ledger);

  // After interference, what went wrong is no evidence against the workload. A run in which nothing went wrong stands.
  const bool went_wrong = audit.verdict != Verdict::correct || audit.failed() > 0;
  const std::string& obstacle =
      went_wrong && history.still_changing.empty() ? history.interference : history.still_changing;
  if (!obstacle.empty()) {
    audit.findings = {{Finding::Kind::inconclusive, obstacle}};
    audit.verdict = Verdict::inconclusive;
    return audit;
  }

  if (audit.verdict != Verdict::violated && nothing_was_understood(history)) audit.findings.clear();
  explain(ledger, audit);
  if (const std::string doubt = why_inconclusive(ledger, audit); !doubt.empty()) {
    audit.findings.push_back({Finding::Kind::inconclusive, doubt});
    audit.verdict = std::max(audit.verdict, Verdict::inconclusive);  // a violation is proved all the same
  }
  return audit;
}

}  // namespace stockbench
