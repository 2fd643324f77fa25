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
    Invariant{no_write_is_stale, Verdict::violated},      Invariant{stock_matches_sales, Verdict::violated},
    Invariant{nothing_is_oversold, Verdict::violated},    Invariant{orders_match_sales, Verdict::violated},
    Invariant{users_keep_their_limit, Verdict::violated}, Invariant{nothing_is_undersold, Verdict::undersold},
};

bool nothing_was_understood(const Audit& audit, const HistoryView& history) {
  const int64_t unclear =
      audit.told(Outcome::unknown) + audit.told(Outcome::failed_connection) + audit.told(Outcome::failed_other);
  return unclear == std::ssize(history.records);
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
    return fmt::format("The run was cut short at its timeout of {}{}.", duration_text(ledger.settings().timeout),
                       not_started > 0 ? fmt::format(", before {} had started", counted(not_started, "request")) : "");
  }
  if (nothing_was_understood(audit, history)) return "No request got an answer that could be understood.";
  if (const int64_t unsettled = ledger.count_flagged(Flag::unsettled); unsettled > 0) {
    return fmt::format("{} got a success or a redirect that fits no rule, so may or may not have bought.",
                       counted(unsettled, "request"));
  }
  if (ledger.settings().fault != FaultId::none && !history.fault_struck) {
    return "The fault never struck: too few requests reached their critical section.";
  }
  if (const int64_t lost = std::ranges::count_if(history.records, lost_without_excuse); lost > 0) {
    return fmt::format(
        "{} lost a connection, got no answer or got a server error, and no injected fault explains that.",
        counted(lost, "request"));
  }
  return "";
}

}  // namespace

std::string_view name_of(Finding::Kind kind) {
  constexpr std::array kNames = std::to_array<std::string_view>(
      {"lost_update", "stock_mismatch", "oversold", "missing_order", "orphan_order", "duplicate", "undersold", "unsafe",
       "cause", "deadlock_foreign_key", "deadlock_shared_upgrade", "deadlock_lock_order", "deadlock_gap_lock",
       "deadlock_other", "failures", "inconclusive", "remark"});
  static_assert(kNames.size() == static_cast<size_t>(Finding::Kind::remark) + 1);
  return kNames[static_cast<size_t>(kind)];
}

int64_t Audit::failed() const {
  return std::accumulate(outcomes.begin() + static_cast<int>(Outcome::failed_deadlock), outcomes.end(), int64_t{0});
}

const Finding* Audit::find(Finding::Kind kind) const {
  const auto found = std::ranges::find(findings, kind, &Finding::kind);
  return found == findings.end() ? nullptr : &*found;
}

Audit audit(const Settings& settings, const HistoryView& history, const Observed& observed) {
  const Ledger ledger(settings, history, observed);
  Audit audit;
  for (const Record& record : history.records) ++audit.outcomes[static_cast<size_t>(record.outcome)];
  for (const Invariant& invariant : kInvariants) {
    if (!invariant.holds(ledger, audit)) audit.verdict = std::max(audit.verdict, invariant.if_broken);
  }
  if (!history.cut_short) audit.overtaken = count_overtaken(ledger);

  // After interference, what went wrong is no evidence against the workload. A run in which nothing went wrong stands.
  const bool went_wrong = audit.verdict != Verdict::correct || audit.failed() > 0;
  if (went_wrong && !history.interference.empty()) {
    audit.findings = {{Finding::Kind::inconclusive, history.interference}};
    audit.verdict = Verdict::inconclusive;
    return audit;
  }

  if (audit.verdict != Verdict::violated && nothing_was_understood(audit, history)) audit.findings.clear();
  explain(ledger, audit);
  if (const std::string doubt = why_inconclusive(ledger, audit); !doubt.empty()) {
    audit.findings.push_back({Finding::Kind::inconclusive, doubt});
    audit.verdict = std::max(audit.verdict, Verdict::inconclusive);  // a violation is proved all the same
  }
  return audit;
}

}  // namespace stockbench
