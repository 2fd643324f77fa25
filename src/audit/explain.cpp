#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "audit/deadlock_report.h"
#include "audit/invariants.h"
#include "base/text.h"

namespace stockbench {
namespace {

// What any of the finding's requests did. If it has no example, what any request that took effect did.
struct Behaviour {
  Record all;
  std::set<int> instances;

  Behaviour(const Ledger& ledger, const Finding& finding) {
    const auto include = [&](RequestId id) {
      all.flags |= ledger.record(id).flags;
      instances.insert(ledger.record(id).instance);
    };
    std::ranges::for_each(finding.requests, include);
    for (RequestId id = 1; finding.requests.empty() && id <= ledger.last(); ++id) {
      if (ledger.took_effect(id) == TookEffect::certainly) include(id);
    }
  }
  bool has(Flag flag) const { return all.has(flag); }
};

std::string why_holders_overlapped(const Ledger& ledger, const Behaviour& behaviour) {
  if (behaviour.has(Flag::lease_ran_out)) {
    const int64_t wrong_unlocks = ledger.count_flagged(Flag::freed_anothers_lock);
    return fmt::format(
        "A lease ran out while its holder was still working, so two holders overlapped: {} took longer than the "
        "lease{}. Use a fencing token{}.",
        counted(ledger.count_flagged(Flag::lease_ran_out), "request"),
        wrong_unlocks > 0 ? fmt::format(", and {} of them then freed another holder's lock", with_commas(wrong_unlocks))
                          : "",
        ledger.settings().lease == kWatchdogLease ? ": a watchdog stops when its process does"
                                                  : ", or renew the lease with a watchdog");
  }
  if (behaviour.has(Flag::lock_lost)) {
    return "A lock disappeared from its server while it was held, so two holders overlapped. Use a fencing token, or a "
           "row lock.";
  }
  if (behaviour.has(Flag::held_local_lock) && behaviour.instances.size() > 1) {
    return "Two buyers held a lock at the same time, each with the mutex of its own instance. Use a lock that all "
           "instances share: a "
           "row lock or a Redis lock.";
  }
  if (behaviour.has(Flag::unlocked_before_commit)) {
    return fmt::format(
        "The lock was released before COMMIT, so the next holder's read was stale: the write before it "
        "was not yet committed{}. Hold the lock around the whole transaction.",
        behaviour.has(Flag::snapshot_before_lock) ? ", and its snapshot was older than its lock" : "");
  }
  return "";
}

std::string why_stock_is_wrong(const Ledger& ledger, const Finding& finding) {
  const Behaviour behaviour(ledger, finding);
  if (std::string overlap = why_holders_overlapped(ledger, behaviour); !overlap.empty()) return overlap;
  if (behaviour.has(Flag::unguarded_read)) {
    const bool dirty = ledger.settings().isolation == Isolation::read_uncommitted;
    return fmt::format(
        "No lock was held from the read to the write, so buyers acted on stock that others had taken{}. Lock the row, "
        "or use one UPDATE that both checks and changes the stock.",
        dirty ? ", or on writes that were later rolled back" : "");
  }
  if (!ledger.history().fault_effect.empty()) return ledger.history().fault_effect;
  if (const int64_t killed = ledger.count_flagged(Flag::excused); killed > 0 && ledger.history().fault_struck) {
    return fmt::format(
        "The fault interrupted {}. If the stock is not changed in the same transaction as the order, such a fault "
        "makes the two disagree.",
        counted(killed, "request"));
  }
  return "";
}

std::string why_duplicated(const Ledger& ledger, const Finding& finding) {
  const Behaviour behaviour(ledger, finding);
  if (std::string overlap = why_holders_overlapped(ledger, behaviour); !overlap.empty()) return overlap;
  if (behaviour.has(Flag::snapshot_before_lock)) {
    return "The count of the user's orders was a stale read: a plain read had fixed the snapshot before the lock was "
           "taken, so the earlier order was invisible. Use READ COMMITTED, or a unique key.";
  }
  if (ledger.settings().resend_share > 0) return "";  // a second delivery may be the cause
  if (finding.requests.empty()) return "";
  const auto overlaps_the_first = [&](RequestId id) {
    const Record& first = ledger.record(finding.requests.front());
    return id != finding.requests.front() && ledger.record(id).arrived < first.answered &&
           first.arrived < ledger.record(id).answered;
  };
  if (finding.requests.size() > 1 && std::ranges::none_of(finding.requests, overlaps_the_first)) {
    return "The user's first sale did not run at the same time as these others. So the code does not enforce the "
           "limit, even without a race.";
  }
  return "The user's requests overlapped. The usual cause is that each passes the check before the other's order is "
         "committed. A unique key prevents that.";
}

std::string why_order_is_repeated(const Ledger& ledger, const Finding& finding) {
  if (!ledger.history().was_resent(finding.requests.front())) return "";
  return "That request was delivered twice, and both deliveries took effect. Put a unique key on the request's key, "
         "and "
         "give the second delivery the first one's answer.";
}

// Fewer units are left than the sales allow, by no more than the abandoned requests may have held.
bool holds_may_be_left(const Ledger& ledger, const Audit& audit) {
  const Settings& settings = ledger.settings();
  int64_t least_left = settings.stock * settings.products;
  for (ProductId product = 1; product <= settings.products; ++product) {
    least_left -= ledger.bounds(Account::units_sold).most.total(product);
  }
  const int64_t shortfall = least_left - audit.final_stock.value_or(least_left);
  return shortfall > 0 && shortfall <= ledger.count_flagged(Flag::abandoned) * settings.quantity * settings.items;
}

// Requests with no answer leave the stock and the orders each a range, in which the two can still disagree.
std::string disagreement_after_unknowns(const Settings& settings, const Audit& audit) {
  const bool is_one_unit_each = settings.quantity == 1 && settings.items == 1;
  if (audit.told(Outcome::unknown) == 0 || !is_one_unit_each || !audit.final_stock || !audit.order_rows) return "";
  const int64_t taken = settings.stock * settings.products - *audit.final_stock;
  if (taken == *audit.order_rows) return "";
  return fmt::format(
      "The stock fell by {}, but the database has {}. Check which changes remain when a request fails in the middle.",
      with_commas(taken), counted(*audit.order_rows, "order"));
}

// What may explain a wrong reading, or is left unchecked in a right one.
void add_remarks(const Ledger& ledger, Audit& audit) {
  const auto add = [&](std::string text) {
    if (!text.empty()) audit.findings.push_back({Finding::Kind::remark, std::move(text)});
  };
  if (ledger.history().has_background && holds_may_be_left(ledger, audit)) {
    add("Requests that got nothing may still hold the missing units. If a hold lasts longer than settle, raise settle, "
        "or let remaining() count the units that are held.");
  }
  if (ledger.history().work_was_accepted && audit.may_be_behind())
    add("The service answered 202. If it does that work later than stockbench waited, raise settle.");
  if (audit.verdict != Verdict::violated) add(disagreement_after_unknowns(ledger.settings(), audit));
  const Orders* orders = ledger.orders();
  if (audit.verdict == Verdict::correct && orders != nullptr && orders->most_for_an_own_id) {
    add("The orders were only counted, because their user ids are not those of the run. To check who got each order, "
        "give the service's ids in user_data.");
  }
}

struct DeadlockExplanation {
  Finding::Kind kind;
  std::string_view text;
};

// In the order of DeadlockCause.
constexpr std::array<DeadlockExplanation, kDeadlockCauseCount> kDeadlockExplanations = {{
    {Finding::Kind::deadlock_foreign_key,
     "on a foreign key: inserting the child row took a shared lock on its parent row, and two holders of it then both "
     "tried to update. Update or lock the parent row before the insert."},
    {Finding::Kind::deadlock_shared_upgrade,
     "on a lock upgrade: two buyers held the row's shared lock and both asked for the exclusive one. Read with FOR "
     "UPDATE instead."},
    {Finding::Kind::deadlock_lock_order,
     "on lock order: each victim held one row and waited for another, whose holder was also waiting. Lock the rows in "
     "sorted order."},
    {Finding::Kind::deadlock_other, "whose cause the statements do not show."},
}};

constexpr DeadlockExplanation kGapLock = {
    Finding::Kind::deadlock_gap_lock,
    "on a gap lock: an INSERT waited for a gap that another buyer had locked. A locking read or an UPDATE that finds "
    "no row locks the gap, and so does a duplicate key. Insert first under a unique key, or lock a row that exists."};

const DeadlockExplanation& explanation_of(DeadlockCause cause) {
  return kDeadlockExplanations[static_cast<size_t>(cause)];
}

// What InnoDB's report shows, unless the statements showed the same. To InnoDB a foreign key's lock is a shared lock.
const DeadlockExplanation* other_cause_in_report(const HistoryView& history) {
  const std::optional<ReportedCause> reported = cause_in_report(history.deadlock_report);
  if (!reported) return nullptr;
  if (reported == ReportedCause::gap_lock) return &kGapLock;
  const bool is_upgrade = reported == ReportedCause::shared_upgrade;
  const DeadlockCause cause = is_upgrade ? DeadlockCause::shared_upgrade : DeadlockCause::lock_order;
  const bool was_shown = history.totals.deadlocks_on(cause) > 0 ||
                         (is_upgrade && history.totals.deadlocks_on(DeadlockCause::foreign_key) > 0);
  return was_shown ? nullptr : &explanation_of(cause);
}

// The statements give a cause for each deadlock, but only by their text. InnoDB's report is certain, but of the last
// one.
void explain_deadlocks(const HistoryView& history, Audit& audit) {
  const int64_t all = history.totals.all_deadlocks();
  if (const DeadlockExplanation* reported = other_cause_in_report(history)) {
    const std::string which = all == 1 ? "1 deadlock" : counted(all, "deadlock") + ". The last one was";
    audit.findings.push_back({reported->kind, fmt::format("{} {}", which, reported->text)});
    return;
  }
  for (size_t cause = 0; cause < kDeadlockCauseCount; ++cause) {
    const int64_t count = history.totals.deadlocks[cause];
    const DeadlockExplanation& explanation = kDeadlockExplanations[cause];
    if (count > 0)
      audit.findings.push_back({explanation.kind, fmt::format("{} {}", counted(count, "deadlock"), explanation.text)});
  }
}

void explain_failures(const Ledger& ledger, Audit& audit) {
  const int64_t pool_timeouts = audit.told(Outcome::failed_pool_timeout);
  const int64_t lock_timeouts = audit.told(Outcome::failed_lock_timeout);
  const auto add = [&](int64_t count, std::string_view what) {
    if (count > 0)
      audit.findings.push_back({Finding::Kind::failures, fmt::format("{} {}", counted(count, "request"), what)});
  };
  if (pool_timeouts + lock_timeouts > 0 && ledger.count_flagged(Flag::starved) > 0) {
    add(pool_timeouts + lock_timeouts,
        "timed out because the pool was starved: buyers that held one connection each waited for a second from the "
        "same pool. InnoDB sees no deadlock in that. Take the second from a separate pool, or use one connection, or "
        "have more connections than buyers.");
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
      fmt::format("ran out of retries, because each attempt ended in a conflict (retries in all: {}). {}",
                  with_commas(ledger.history().totals.retries),
                  audit.told(Outcome::sold) > 0 ? "A strategy that makes buyers wait, such as atomic, needs no retries."
                                                : "Nobody bought, so no other buyer was the cause."));
}

}  // namespace

void explain(const Ledger& ledger, Audit& audit) {
  const Finding* wrong_stock = audit.find(Finding::Kind::lost_update);
  if (wrong_stock == nullptr) wrong_stock = audit.find(Finding::Kind::oversold);
  if (wrong_stock == nullptr) wrong_stock = audit.find(Finding::Kind::stock_mismatch);
  const Finding* duplicate = audit.find(Finding::Kind::duplicate);
  const Finding* repeated = audit.find(Finding::Kind::repeated_order);
  const std::set<std::string> causes = {wrong_stock != nullptr ? why_stock_is_wrong(ledger, *wrong_stock) : "",
                                        repeated != nullptr ? why_order_is_repeated(ledger, *repeated) : "",
                                        duplicate != nullptr ? why_duplicated(ledger, *duplicate) : ""};
  for (const std::string& cause : causes) {
    if (!cause.empty()) audit.findings.push_back({Finding::Kind::cause, cause});
  }
  add_remarks(ledger, audit);
  explain_deadlocks(ledger.history(), audit);
  if (const int64_t cycles = ledger.count_flagged(Flag::closed_lock_cycle); cycles > 0) {
    audit.findings.push_back({Finding::Kind::deadlock_lock_order,
                              fmt::format("{} ran into a deadlock on lock order: each held one Redis lock and waited "
                                          "for another, whose holder was also waiting. Redis does not detect this, so "
                                          "it lasts until lock-wait or a lease ends. Lock the items in sorted order.",
                                          counted(cycles, "request"))});
  }
  if (!ledger.history().cut_short) explain_failures(ledger, audit);
}

}  // namespace stockbench
