#include "audit/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "audit/ledger.h"
#include "base/text.h"

namespace stockbench {
namespace {

bool any(std::initializer_list<Audit::Count> counts) {
  return std::ranges::any_of(counts, [](const Audit::Count& count) { return count.value_or(0) > 0; });
}

bool nothing_understood(const Audit& audit, const HistoryView& history) {
  return audit.told(Outcome::unknown) + audit.told(Outcome::failed_connection) + audit.told(Outcome::failed_other) ==
         std::ssize(history.records);
}

std::string why_inconclusive(const Settings& settings, const HistoryView& history, const Audit& audit) {
  if (history.cut_short) {
    const int64_t not_started = audit.told(Outcome::pending);
    return fmt::format("The run was cut short at its timeout of {}{}.", duration_text(settings.timeout),
                       not_started > 0 ? fmt::format(", before {} had started", counted(not_started, "request")) : "");
  }
  if (nothing_understood(audit, history)) return "No request got an answer that could be understood.";
  const int64_t unclear =
      std::ranges::count_if(history.records, [](const Record& record) { return record.has(Flag::unsettled); });
  if (unclear > 0) {
    return fmt::format("{} got a success or a redirect that fits no rule, so may or may not have bought.",
                       counted(unclear, "request"));
  }
  if (settings.fault != Fault::none && !history.fault_struck) {
    return "The fault never struck: too few requests reached their critical section.";
  }
  const int64_t lost = std::ranges::count_if(history.records, [](const Record& record) {
    return (record.outcome == Outcome::failed_connection || record.outcome == Outcome::unknown) &&
           !record.has(Flag::excused);
  });
  return lost > 0
             ? fmt::format(
                   "{} lost a connection, got no answer or got a server error, and no injected fault explains that.",
                   counted(lost, "request"))
             : "";
}

}  // namespace

int64_t Audit::failed() const {
  return std::accumulate(outcomes.begin() + static_cast<int>(Outcome::failed_deadlock), outcomes.end(), int64_t{0});
}

Audit audit(const Settings& settings, const HistoryView& history, const Observed& state) {
  Audit audit;
  for (const Record& record : history.records) ++audit.outcomes[static_cast<size_t>(record.outcome)];
  const Ledger ledger(settings, history, state);
  check_writes(ledger, audit);
  check_stock(ledger, audit);
  check_orders(ledger, audit);
  if (!history.cut_short) check_turned_away(ledger, audit);

  const bool broken = any({audit.lost_updates, audit.stale_writes, audit.oversold, audit.duplicates,
                           audit.missing_orders, audit.orphan_orders});
  const bool looks_wrong = broken || any({audit.undersold});
  // Whatever went wrong is then no evidence against the strategy. A run in which nothing went wrong stands.
  if (!history.interference.empty() && (looks_wrong || audit.failed() > 0)) {
    audit.findings = {{"inconclusive", history.interference}};
    audit.verdict = Verdict::inconclusive;
    return audit;
  }
  const std::string doubt = why_inconclusive(settings, history, audit);
  if (!broken && nothing_understood(audit, history)) audit.findings.clear();
  explain(ledger, audit);
  if (!doubt.empty()) audit.findings.push_back({"inconclusive", doubt});
  audit.verdict = broken           ? Verdict::violated
                  : !doubt.empty() ? Verdict::inconclusive
                  : looks_wrong    ? Verdict::undersold
                                   : Verdict::correct;
  return audit;
}

}  // namespace stockbench
