#include "explore/witness_cause.h"

#include <algorithm>

#include "explore/redis_keys.h"
#include "store/sql_statement.h"

namespace stockbench {
namespace {

using Uses = std::span<const DataUse>;
using UseKind = DataUse::Kind;

Outcome answer_to(const DataUse& use, const ScheduleResult& schedule, const SearchCase& searched) {
  return searched.is_resender(use.buyer) ? schedule.outcome_of_resend : schedule.outcomes.at(use.request - 1);
}

bool was_served(const DataUse& use, const ScheduleResult& schedule, const SearchCase& searched) {
  return use.request == 0 || is_success(answer_to(use, schedule, searched));
}

bool is_same_delivery(const DataUse& use, const DataUse& other) {
  return use.request == other.request && use.buyer == other.buyer;
}

// A request's later use of the same object, with which it may have made up for this one.
bool is_followed_by(Uses uses, size_t at, std::initializer_list<UseKind> kinds) {
  return std::ranges::any_of(uses.subspan(at + 1), [&](const DataUse& later) {
    return is_same_delivery(later, uses[at]) && later.object == uses[at].object &&
           std::ranges::contains(kinds, later.kind);
  });
}

// The same statement changed a row for another buyer, so it is no clean-up that often finds nothing.
std::string unchecked_row_count(const ScheduleResult& schedule, const SearchCase& searched) {
  const Uses uses = schedule.uses;
  for (size_t at = 0; at < uses.size(); ++at) {
    const DataUse& use = uses[at];
    if (use.kind != UseKind::write_of_no_row || use.request == 0 || !was_served(use, schedule, searched) ||
        is_followed_by(uses, at, {UseKind::write}))
      continue;
    const bool worked_for_another = std::ranges::any_of(uses.first(at), [&](const DataUse& other) {
      return other.kind == UseKind::write && other.buyer != use.buyer &&
             SqlStatement(other.statement).shape() == SqlStatement(use.statement).shape();
    });
    if (!worked_for_another) continue;
    return fmt::format(
        "An unchecked row count: a write of buyer {} on {} matched no row, and the buyer still answered {}. Check the "
        "count that the statement returns.",
        use.buyer + 1, use.object, name_of(answer_to(use, schedule, searched)));
  }
  return "";
}

// A served request's last read of something did not see a change that another committed before the request's own write.
std::string outdated_read(const ScheduleResult& schedule, const SearchCase& searched) {
  const Uses uses = schedule.uses;
  std::string unlocked;
  for (size_t at = 0; at < uses.size(); ++at) {
    const DataUse& read = uses[at];
    if (read.kind != UseKind::plain_read || !was_served(read, schedule, searched)) continue;
    if (is_followed_by(uses, at, {UseKind::plain_read, UseKind::locking_read})) continue;
    for (size_t changed = read.as_of; changed < uses.size(); ++changed) {
      const DataUse& change = uses[changed];
      if (change.kind != UseKind::commit || change.object != read.object || change.buyer == read.buyer) continue;
      const bool commits_later = std::ranges::any_of(uses.subspan(std::max(at, changed)), [&](const DataUse& later) {
        return is_same_delivery(later, read) && later.kind == UseKind::commit;
      });
      if (!commits_later) continue;
      const std::string reader = searched.name_of_actor(read.buyer);
      const std::string writer = searched.name_of_actor(change.buyer);
      if (changed < at) {
        return fmt::format(
            "A stale snapshot: {} had committed a change to {}, but {} did not see it, because an earlier "
            "plain read had fixed its snapshot. Take the lock before the first read, or read with FOR UPDATE.",
            writer, read.object, reader);
      }
      unlocked = fmt::format(
          "No lock was held from the read to the write: {0} read {1}, {2} changed it, and {0} then acted "
          "on the old value. Lock it first, or let one statement check and change it.",
          reader, read.object, writer);
    }
  }
  return unlocked;
}

bool requests_overlap(const std::vector<ScheduleEvent>& events) {
  std::optional<size_t> at_work;
  for (const ScheduleEvent& event : events) {
    if (event.text == "BEGIN" || event.kind == ScheduleEvent::Kind::expiry || event.kind == ScheduleEvent::Kind::resend)
      continue;
    if (at_work && at_work != event.buyer) return true;
    at_work = event.kind == ScheduleEvent::Kind::answer ? std::nullopt : std::optional(event.buyer);
  }
  return false;
}

// With no other buyer, and with one delivery being right by itself, the second is the cause.
std::string why_resend_took_effect(const ScheduleResult& schedule, const SearchCase& searched) {
  const auto has_committed = [&](size_t buyer) {
    return std::ranges::any_of(schedule.uses, [&](const DataUse& use) {
      return use.buyer == buyer && use.request == searched.first_racing_request(0) && use.kind == UseKind::commit;
    });
  };
  if (!searched.has_resend) return "";
  const RequestId request = searched.first_racing_request(0);
  const auto lacks_its_order = [&](const Finding& finding) {
    return finding.kind == Finding::Kind::missing_order && finding.requests == std::vector{request};
  };
  const bool answers_differ = is_success(schedule.outcomes.at(request - 1)) != is_success(schedule.outcome_of_resend);
  if (answers_differ && std::ranges::any_of(schedule.audit.findings, lacks_its_order)) {
    return "One delivery answered sold for the other, which had no effect. Store the answer with the key, in the "
           "transaction of the sale, and give that answer again.";
  }
  if (searched.settings.threads > 2 || !has_committed(0) || !has_committed(1)) return "";
  const std::string_view when =
      requests_overlap(schedule.events)
          ? "Both deliveries of one request took effect: each had checked before the other committed."
          : "Both deliveries of one request took effect, although the second came after the first answer.";
  const bool cancels = searched.settings.cancel_share > 0;
  return fmt::format(
      "{} {}", when,
      cancels ? "Change the order's status with one guarded UPDATE, and restock only if that matched a row."
              : "Put a unique key on the request's key, and give the second delivery the first one's answer.");
}

// Whether the same order of steps holds while the clock stands still.
bool needs_time_to_pass(const ScheduleResult& schedule, Explorer& explorer, Time deadline) {
  if (!schedule.behaviour.uses_clock) return false;
  std::vector<Move> steps;
  bool time_passed = schedule.had_pause;
  for (const Turn& turn : schedule.turns) {
    time_passed |= turn.is_waking;
    if (!turn.is_waking) steps.push_back({turn.move.buyer});
  }
  if (!time_passed) return false;
  const ScheduleResult frozen = explorer.run_schedule(following(steps), {}, deadline, 0s);
  return frozen.given_up.empty() && frozen.audit.verdict != Verdict::violated;
}

std::string what_expired(const ScheduleResult& schedule) {
  const std::vector<ScheduleEvent>& events = schedule.events;
  for (size_t at = 0; at < events.size(); ++at) {
    const ScheduleEvent& event = events[at];
    if (event.kind == ScheduleEvent::Kind::expiry) {
      return fmt::format(
          "An expired key: the key of buyer {} expired, and the schedule breaks only then. Let the database write "
          "check that the claim is still the buyer's own.",
          event.buyer + 1);
    }
    const bool follows_pause = at > 0 && events[at - 1].kind == ScheduleEvent::Kind::pause;
    if (follows_pause && !SqlStatement(event.text).named_lock().empty()) {
      return fmt::format("GET_LOCK timed out, and buyer {} went on without the lock. Check that it returns 1.",
                         event.buyer + 1);
    }
    if (follows_pause && event.result == "nil" && RedisKeys::is_blocking(split(event.text, ' '))) {
      return fmt::format("A blocking Redis command timed out, and buyer {} went on. Check that it does not return nil.",
                         event.buyer + 1);
    }
  }
  if (!schedule.stored_time)
    return "The same steps are correct while the clock is stopped, and break only when time passes.";
  return "An expired hold: the same steps are correct while the clock is stopped, and break when it passes the end of "
         "a hold. Let the final write check that the hold is still the buyer's own.";
}

std::string cause_of(const ScheduleResult& schedule, Explorer& explorer, Time deadline) {
  const auto is_together = [](const ScheduleEvent& event) { return event.kind == ScheduleEvent::Kind::together; };
  if (std::ranges::any_of(schedule.events, is_together)) {
    return "A race inside one statement: it reads and then writes, and another buyer's statement ran in between. Lock "
           "a row first, or add a unique key.";
  }
  // The audit blames any lease that ran out, whether or not that mattered.
  const Finding* audits_cause = schedule.audit.find(Finding::Kind::cause);
  if (needs_time_to_pass(schedule, explorer, deadline)) {
    const bool only_a_lease_ended = schedule.lease_ran_out && !schedule.behaviour.reads_time;
    return audits_cause != nullptr && only_a_lease_ended ? audits_cause->text : what_expired(schedule);
  }
  if (std::string cause = why_resend_took_effect(schedule, explorer.search_case()); !cause.empty()) return cause;
  if (!schedule.seen_cause.empty()) return schedule.seen_cause;
  if (audits_cause != nullptr && !schedule.lease_ran_out) return audits_cause->text;
  if (schedule.gave_up_waiting) return "A buyer gave up waiting after its last try, and went on as if it had the lock.";
  if (std::string cause = unchecked_row_count(schedule, explorer.search_case()); !cause.empty()) return cause;
  if (!requests_overlap(schedule.events))
    return "No two requests overlap in this schedule, so the fault is not a race.";
  return outdated_read(schedule, explorer.search_case());
}

}  // namespace

void add_cause(Counterexample& example, Explorer& explorer, Time deadline) {
  if (example.schedule.audit.verdict != Verdict::violated) return;
  const std::string cause = cause_of(example.schedule, explorer, deadline);
  std::vector<Finding>& findings = example.schedule.audit.findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.kind == Finding::Kind::cause; });
  if (!cause.empty()) findings.push_back({Finding::Kind::cause, cause});
}

}  // namespace stockbench
