#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "audit/ledger.h"
#include "base/text.h"

namespace stockbench {
namespace {

bool was_turned_away(const Record& record) {
  return (record.outcome == Outcome::sold_out || is_failure(record.outcome)) && record.has(Flag::started) &&
         !record.has(Flag::cancellation) && !record.has(Flag::excused);
}

// Among a user's requests from `first` on, those that may have held one of the user's claims only for a moment.
int64_t passing_claims(const Ledger& ledger, RequestId first, uint32_t user) {
  int64_t count = 0;
  for (RequestId id = first; id <= ledger.last() && ledger.user_of(id) == user; ++id) {
    const bool came_to_nothing = ledger.effect(id) == Effect::none && ledger.record(id).outcome != Outcome::refused;
    count += came_to_nothing && !ledger.is_cancellation(id) ? 1 : 0;
  }
  return count;
}

RequestId first_request_of(const Ledger& ledger, RequestId id, uint32_t user) {
  while (id > 1 && ledger.user_of(id - 1) == user) --id;
  return id;
}

void count_undersold(const Ledger& ledger, Audit& audit) {
  const Settings& settings = ledger.settings();
  std::vector<int64_t> allotted(static_cast<size_t>(settings.products) + 1);  // so that each unit counts once
  uint32_t current_user = 0;
  int64_t orders_allotted = 0;
  constexpr int64_t kNotCounted = -1;
  int64_t passing = kNotCounted;
  int64_t buyers = 0;
  RequestId example = 0;
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    const Record& record = ledger.record(id);
    const bool refused = record.outcome == Outcome::refused;
    if (!was_turned_away(record) && !refused) continue;
    const Request request = ledger.request(id);
    if (std::exchange(current_user, request.user) != request.user) {
      orders_allotted = 0;
      passing = kNotCounted;
    }
    if (settings.per_user > 0) {
      const int64_t room =
          settings.per_user - ledger.orders().most.highest_since(request.user, record.arrived) - orders_allotted;
      if (room > 0 && refused && passing == kNotCounted)
        passing = passing_claims(ledger, first_request_of(ledger, id, request.user), request.user);
      if (room <= 0 || (refused && room <= passing)) continue;
    }
    const auto has_enough = [&](ProductId product) {
      const int64_t lowest = std::min(settings.stock - ledger.units().most.highest_since(product, record.arrived),
                                      ledger.state().stock[product - 1]);
      return lowest - allotted[product] >= settings.quantity;
    };
    if (!std::ranges::all_of(request.products(), has_enough)) continue;
    for (const ProductId product : request.products()) allotted[product] += settings.quantity;
    ++orders_allotted;
    if (buyers++ == 0) example = id;
  }
  audit.undersold = buyers * settings.quantity * settings.items;
  if (buyers == 0) return;
  audit.findings.push_back(
      {"undersold",
       fmt::format("{} went unsold that buyers who were turned away could have had; request {} "
                   "was one, with the answer {}.",
                   counted(*audit.undersold, "unit"), example, name_of(ledger.record(example).outcome)),
       {example}});
}

void count_overtaken(const Ledger& ledger, Audit& audit) {
  std::vector<Nanos> last_served(static_cast<size_t>(ledger.settings().products) + 1, Nanos::min());
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    if (!ledger.is_certain_sale(id)) continue;
    const Request request = ledger.request(id);
    for (const ProductId product : request.products())
      last_served[product] = std::max(last_served[product], ledger.record(id).arrived);
  }
  int64_t overtaken = 0;
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    if (!was_turned_away(ledger.record(id))) continue;
    const Request request = ledger.request(id);
    const auto served_later = [&](ProductId product) { return last_served[product] > ledger.record(id).arrived; };
    overtaken += std::ranges::all_of(request.products(), served_later) ? 1 : 0;
  }
  audit.overtaken = overtaken;
}

}  // namespace

void check_turned_away(const Ledger& ledger, Audit& audit) {
  count_undersold(ledger, audit);
  count_overtaken(ledger, audit);
}

}  // namespace stockbench
