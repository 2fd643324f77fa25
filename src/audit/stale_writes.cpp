// Finds lost updates that the totals do not show.
//
// An absolute write reads a value of the stock and replaces it with another. In a right run, each value that is written
// is replaced at most once. So for each value, the n-th request to read it needs an n-th write of it that came earlier.
// The opening stock counts as one write. A value can be written several times, because cancellations raise the stock.
//
// Example, with an opening stock of 10:
//
//   request 1 buys:     reads 10, writes 9
//   request 2 buys:     reads 10, writes 9     10 was written once and is read for the second time: stale
//   request 3 cancels:  reads 9, writes 10
//   request 4 cancels:  reads 9, writes 10
//
// The totals balance, since two sales and two cancellations leave 10. But request 2 overwrote request 1.
// A request that only possibly took effect counts as a write but not as a read, so it can never cause a finding.
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "audit/invariants.h"

namespace stockbench {
namespace {

struct Access {
  enum class Kind { write, read };  // at the same time, a write sorts first

  ProductId product;
  int32_t value;
  Nanos time;
  Kind kind;
  RequestId request;
};

struct StaleRead {
  Access read;
  RequestId earlier_reader;  // zero if nobody wrote the value
};

std::vector<Access> accesses_by_value(const Ledger& ledger) {
  const auto items = static_cast<size_t>(ledger.settings().items);
  std::vector<Access> accesses;
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    const Record& record = ledger.record(id);
    if (ledger.took_effect(id) == TookEffect::no || !record.has(Flag::absolute_write)) continue;
    const Request request = ledger.request(id);
    for (size_t item = 0; item < items; ++item) {
      const int32_t read = ledger.history().reads[(id - 1) * items + item];
      const auto written = static_cast<int32_t>(read - request.units(ledger.settings()));
      accesses.push_back({request.items[item], written, record.earliest_effect, Access::Kind::write, id});
      if (ledger.took_effect(id) != TookEffect::certainly) continue;
      accesses.push_back({request.items[item], read, record.earliest_effect, Access::Kind::read, id});
    }
  }
  std::ranges::sort(accesses, {}, [](const Access& access) {
    return std::tie(access.product, access.value, access.time, access.kind);
  });
  return accesses;
}

Finding finding_for(const Ledger& ledger, const StaleRead& stale) {
  const RequestId later = stale.read.request;
  const RequestId earlier = stale.earlier_reader;
  const std::string read = fmt::format("read {}{}", stale.read.value, of_product(ledger, stale.read.product));
  if (earlier == 0) {
    return {
        Finding::Kind::lost_update,
        fmt::format("Request {} {}, which no committed write had made, and used it for its own write.", later, read),
        {later}};
  }
  const auto wrote = [&](RequestId id) { return stale.read.value - ledger.request(id).units(ledger.settings()); };
  const std::string written = wrote(earlier) == wrote(later)
                                  ? fmt::format("both wrote {}", wrote(earlier))
                                  : fmt::format("wrote {} and {}", wrote(earlier), wrote(later));
  return {Finding::Kind::lost_update,
          fmt::format("Requests {} and {} both {} and {}.", earlier, later, read, written),
          {earlier, later}};
}

}  // namespace

bool no_write_is_stale(const Ledger& ledger, Audit& audit) {
  const std::vector<Access> accesses = accesses_by_value(ledger);
  if (accesses.empty()) return true;
  int64_t stale_reads = 0;
  std::optional<StaleRead> first;
  int64_t unread_writes = 0;
  RequestId last_reader = 0;
  const Access* previous = nullptr;
  for (const Access& access : accesses) {
    const bool is_next_value =
        previous == nullptr || access.product != previous->product || access.value != previous->value;
    previous = &access;
    if (is_next_value) {
      unread_writes = access.value == ledger.settings().stock ? 1 : 0;
      last_reader = 0;
    }
    if (access.kind == Access::Kind::write) {
      ++unread_writes;
      continue;
    }
    if (unread_writes > 0) {
      --unread_writes;
    } else {
      ++stale_reads;
      if (!first || access.time < first->read.time) first = StaleRead{access, last_reader};
    }
    last_reader = access.request;
  }
  audit.stale_writes = stale_reads;
  if (first) audit.findings.push_back(finding_for(ledger, *first));
  return stale_reads == 0;
}

}  // namespace stockbench
