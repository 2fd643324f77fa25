#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "audit/ledger.h"
#include "base/text.h"

namespace stockbench {
namespace {

int64_t count_flagged(const Ledger& ledger, Flag flag) {
  return std::ranges::count_if(ledger.history().records, [&](const Record& record) { return record.has(flag); });
}

const Finding* finding_of(const Audit& audit, std::string_view kind) {
  const auto found = std::ranges::find(audit.findings, kind, &Finding::kind);
  return found == audit.findings.end() ? nullptr : &*found;
}

// What the finding's requests did between them; with no example, what all the winners did.
struct Conduct {
  Record all;
  std::set<int> instances;

  Conduct(const Ledger& ledger, const Finding& finding) {
    const auto include = [&](RequestId id) {
      all.flags |= ledger.record(id).flags;
      instances.insert(ledger.record(id).instance);
    };
    std::ranges::for_each(finding.requests, include);
    for (RequestId id = 1; finding.requests.empty() && id <= ledger.last(); ++id) {
      if (ledger.effect(id) == Effect::certain) include(id);
    }
  }
  bool has(Flag flag) const { return all.has(flag); }
};

std::string why_holders_overlapped(const Ledger& ledger, const Conduct& conduct) {
  if (conduct.has(Flag::lease_ran_out)) {
    const int64_t thieves = count_flagged(ledger, Flag::freed_anothers_lock);
    return fmt::format(
        "A lease ran out while its holder was still at work, so two holders overlapped: {} outlived a "
        "lease{}. Fence the write{}.",
        counted(count_flagged(ledger, Flag::lease_ran_out), "request"),
        thieves > 0 ? fmt::format(", and {} of them then freed another holder's lock", with_commas(thieves)) : "",
        ledger.settings().lease == kWatchdogLease ? ": a watchdog stops when its process does"
                                                  : ", or renew the lease with a watchdog");
  }
  if (conduct.has(Flag::lock_lost)) {
    return "A lock vanished from its server while it was held, so two holders overlapped. Fence the write, or use a "
           "row lock.";
  }
  if (conduct.has(Flag::held_local_lock) && conduct.instances.size() > 1) {
    return "Two holders overlapped, each with the mutex of its own instance. Use a lock that all instances share: a "
           "row lock or a Redis lock.";
  }
  if (conduct.has(Flag::unlocked_before_commit)) {
    return fmt::format(
        "The lock was released before COMMIT, so the next holder's read was stale: the write before it "
        "was not yet committed{}. Hold the lock around the whole transaction.",
        conduct.has(Flag::snapshot_before_lock) ? ", and its snapshot was older than its lock" : "");
  }
  return "";
}

std::string why_stock_is_wrong(const Ledger& ledger, const Finding& finding) {
  const Conduct conduct(ledger, finding);
  if (std::string overlap = why_holders_overlapped(ledger, conduct); !overlap.empty()) return overlap;
  if (conduct.has(Flag::unguarded_read)) {
    const bool dirty = ledger.settings().isolation == Isolation::read_uncommitted;
    return fmt::format(
        "No lock was held from the read to the write, so buyers acted on stock that others had taken{}. Lock the "
        "row, or let one UPDATE check and take.",
        dirty ? ", or on writes that were later rolled back" : "");
  }
  const HistoryView& history = ledger.history();
  if (history.fault_struck && ledger.settings().fault == Fault::restart_redis && history.totals.redis_commands > 0) {
    return "Redis restarted and went back to its last snapshot, so it forgot the sales since then. Keep the count in "
           "the same transaction as the order.";
  }
  if (const int64_t killed = count_flagged(ledger, Flag::excused); killed > 0) {
    return fmt::format(
        "The fault cut off {} part-way. Stock that is changed outside the transaction that records the "
        "sale drifts from the orders when that happens.",
        counted(killed, "request"));
  }
  return "";
}

std::string why_duplicated(const Ledger& ledger, const Finding& finding) {
  const Conduct conduct(ledger, finding);
  if (std::string overlap = why_holders_overlapped(ledger, conduct); !overlap.empty()) return overlap;
  if (conduct.has(Flag::snapshot_before_lock)) {
    return "The count of the user's orders was a stale read: a plain read had fixed the snapshot before the lock was "
           "taken, so the earlier order was invisible. Use READ COMMITTED, or a unique key.";
  }
  const auto overlaps_the_first = [&](RequestId id) {
    const Record& first = ledger.record(finding.requests.front());
    return id != finding.requests.front() && ledger.record(id).arrived < first.answered &&
           first.arrived < ledger.record(id).answered;
  };
  if (finding.requests.size() > 1 && std::ranges::none_of(finding.requests, overlaps_the_first)) {
    return "The user's first sale overlapped none of these others, so the limit is not enforced even without a race.";
  }
  return "The user's requests each passed the check before the other's order was committed, and nothing stopped the "
         "second insert. Add a unique key.";
}

void explain_deadlocks(const Counters& totals, Audit& audit) {
  constexpr std::array<std::string_view, kDeadlockCauseNames.size()> kWhy = {
      "on the foreign key: inserting the order took a shared lock on the stock row, and two holders of it then both "
      "tried to update. Update or lock the stock row before the insert.",
      "on a lock upgrade: two buyers held the row's shared lock and both asked for the exclusive one. Read with FOR "
      "UPDATE instead.",
      "on lock order: each victim held one row and waited for another, whose holder was waiting in turn. Lock the "
      "items in sorted order.",
      "for another reason, such as gap locks or a unique key's wait. InnoDB's report in result.json shows the locks."};
  for (size_t cause = 0; cause < kWhy.size(); ++cause) {
    if (totals.deadlocks[cause] == 0) continue;
    audit.findings.push_back({fmt::format("deadlock_{}", kDeadlockCauseNames[cause]),
                              fmt::format("{} {}", counted(totals.deadlocks[cause], "deadlock"), kWhy[cause])});
  }
}

void explain_failures(const Ledger& ledger, Audit& audit) {
  const int64_t pool_timeouts = audit.told(Outcome::failed_pool_timeout);
  const int64_t lock_timeouts = audit.told(Outcome::failed_lock_timeout);
  const auto add = [&](int64_t count, std::string_view what) {
    if (count > 0) audit.findings.push_back({"failures", fmt::format("{} {}", counted(count, "request"), what)});
  };
  if (pool_timeouts + lock_timeouts > 0 && count_flagged(ledger, Flag::starved) > 0) {
    add(pool_timeouts + lock_timeouts,
        "timed out because the pool was starved: buyers that held one connection each waited for a second from the "
        "same pool. InnoDB sees no deadlock in that. Give the lock a separate pool.");
  } else {
    add(pool_timeouts, "found no free connection within pool-timeout.");
    const bool holder_died =
        ledger.settings().lease == kNoLease && std::ranges::any_of(ledger.history().records, [](const Record& record) {
          return record.has(Flag::excused) && record.has(Flag::held_server_lock);
        });
    add(lock_timeouts,
        holder_died ? "timed out on a lock whose holder the fault had killed. With no lease, nothing ever frees it."
                    : "could not get the lock in the time allowed: lock-wait, or none with NOWAIT.");
  }
  add(audit.told(Outcome::failed_conflict),
      fmt::format("ran out of retries, each attempt having ended in a conflict (retries in all: {}). {}",
                  with_commas(ledger.history().totals.retries),
                  audit.told(Outcome::sold) > 0 ? "A guard that queues buyers wastes none."
                                                : "Nobody bought, so no rival was the cause."));
}

}  // namespace

void explain(const Ledger& ledger, Audit& audit) {
  const Finding* wrong_stock = finding_of(audit, "lost_update");
  for (const char* kind : {"oversold", "stock_mismatch"})
    wrong_stock = wrong_stock != nullptr ? wrong_stock : finding_of(audit, kind);
  const Finding* duplicate = finding_of(audit, "duplicate");
  const std::set<std::string> causes = {wrong_stock != nullptr ? why_stock_is_wrong(ledger, *wrong_stock) : "",
                                        duplicate != nullptr ? why_duplicated(ledger, *duplicate) : ""};
  for (const std::string& cause : causes) {
    if (!cause.empty()) audit.findings.push_back({"cause", cause});
  }
  explain_deadlocks(ledger.history().totals, audit);
  if (const int64_t cycles = count_flagged(ledger, Flag::closed_lock_cycle); cycles > 0) {
    audit.findings.push_back(
        {"deadlock_lock_order",
         fmt::format("{} ran into a deadlock on lock order: each held one Redis lock and waited for another, whose "
                     "holder was waiting in turn. Redis does not detect this, so it lasts until lock-wait or a lease "
                     "ends. Lock the items in sorted order.",
                     counted(cycles, "request"))});
  }
  if (!ledger.history().cut_short) explain_failures(ledger, audit);
}

}  // namespace stockbench
