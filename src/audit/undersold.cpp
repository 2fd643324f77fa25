// Counts the units that stayed unsold although a buyer who was turned away could have had them.
//
// It goes through the turned-away buyers in order, and tries to allot each one its basket. That succeeds only if the
// basket was surely there for the whole time since the request arrived: it must fit the lowest that the stock can have
// been since then, less what is already allotted to others. So each unit counts once. With a per-user limit, the user
// must also have had room for another order during all that time.
//
// Example: the stock is 5, and each request wants 2. One is sold, and four fail on deadlocks, so 3 are left.
//
//   first failed request:   3 left, 0 allotted    it could have had 2
//   the other three:        3 left, 2 allotted    they could not
//
// So 2 units are undersold, not 8 and not 3. If a sale had later taken the stock down to 1, and a cancellation had
// brought it back to 3, none would be: the lowest since their arrival is 1.
#include <fmt/format.h>

#include <algorithm>

#include "audit/invariants.h"
#include "base/text.h"

namespace stockbench {
namespace {

bool was_turned_away(const Record& record) {
  const bool got_nothing = record.outcome == Outcome::sold_out || is_failure(record.outcome);
  return got_nothing && record.kind == RequestKind::purchase && !record.has(Flag::abandoned);
}

class Allotment {
 public:
  explicit Allotment(const Ledger& ledger)
      : ledger_(ledger), settings_(ledger.settings()), units_(static_cast<size_t>(settings_.products) + 1) {}

  // For rising ids. Returns whether the request could have been served.
  bool try_to_allot(RequestId id) {
    const Request request = ledger_.request(id);
    if (request.user != user_.id) user_ = {request.user};
    if (settings_.per_user > 0 && !user_had_room(id)) return false;
    const auto has_enough = [&](ProductId product) { return surely_left(product, id) >= settings_.quantity; };
    if (!std::ranges::all_of(request.products(), has_enough)) return false;
    for (const ProductId product : request.products()) units_[product] += settings_.quantity;
    ++user_.orders;
    return true;
  }

 private:
  // A user's requests are consecutive, so only the current user needs to be kept.
  struct User {
    UserId id = 0;
    int64_t orders = 0;  // allotted
    std::optional<int64_t> brief_claims = {};
  };

  int64_t surely_left(ProductId product, RequestId id) const {
    const int64_t most_sold =
        ledger_.bounds(Account::units_sold).most.highest_since(product, ledger_.record(id).arrived);
    const int64_t lowest = std::min(settings_.stock - most_sold, ledger_.observed().stock[product - 1]);
    return lowest - units_[product];
  }

  bool user_had_room(RequestId id) {
    const Record& record = ledger_.record(id);
    const int64_t most_held = ledger_.bounds(Account::orders_held).most.highest_since(user_.id, record.arrived);
    const int64_t room = settings_.per_user - most_held - user_.orders;
    if (room <= 0 || record.outcome != Outcome::refused) return room > 0;
    if (!user_.brief_claims) user_.brief_claims = count_brief_claims(id);
    return room > *user_.brief_claims;
  }

  // A purchase that came to nothing may have held one of the user's claims for a moment, which justifies a refusal.
  int64_t count_brief_claims(RequestId any_of_the_user) const {
    RequestId first = any_of_the_user;
    while (first > 1 && ledger_.user_of(first - 1) == user_.id) --first;
    int64_t count = 0;
    for (RequestId id = first; id <= ledger_.last() && ledger_.user_of(id) == user_.id; ++id) {
      const bool came_to_nothing =
          ledger_.took_effect(id) == TookEffect::no && ledger_.record(id).outcome != Outcome::refused;
      if (came_to_nothing && ledger_.is_purchase(id)) ++count;
    }
    return count;
  }

  const Ledger& ledger_;
  const Settings& settings_;
  std::vector<int64_t> units_;  // allotted, by product
  User user_;
};

}  // namespace

bool nothing_is_undersold(const Ledger& ledger, Audit& audit) {
  if (ledger.history().cut_short) return true;  // the requests that were cut off might have bought the rest
  if (ledger.observed().stock.empty()) return true;
  Allotment allotment(ledger);
  int64_t buyers = 0;
  RequestId first = 0;
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    const Record& record = ledger.record(id);
    const bool was_refused = record.outcome == Outcome::refused && ledger.is_purchase(id);
    if (record.has(Flag::excused) || (!was_turned_away(record) && !was_refused)) continue;
    if (!allotment.try_to_allot(id)) continue;
    if (first == 0) first = id;
    ++buyers;
  }
  const int64_t units = buyers * ledger.settings().quantity * ledger.settings().items;
  audit.undersold = units;
  if (buyers == 0) return true;
  audit.findings.push_back({Finding::Kind::undersold,
                            fmt::format("{} went unsold, although buyers who were turned away could have bought that "
                                        "stock. One was request {}, with the answer {}.",
                                        counted(units, "unit"), first, name_of(ledger.record(first).outcome)),
                            {first}});
  return false;
}

int64_t count_overtaken(const Ledger& ledger) {
  std::vector<Nanos> last_served(static_cast<size_t>(ledger.settings().products) + 1, Nanos::min());
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    if (!ledger.is_certain_sale(id)) continue;
    const Request request = ledger.request(id);
    for (const ProductId product : request.products()) {
      last_served[product] = std::max(last_served[product], ledger.record(id).arrived);
    }
  }
  int64_t overtaken = 0;
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    if (!was_turned_away(ledger.record(id))) continue;
    const Request request = ledger.request(id);
    const auto served_later = [&](ProductId product) { return last_served[product] > ledger.record(id).arrived; };
    if (std::ranges::all_of(request.products(), served_later)) ++overtaken;
  }
  return overtaken;
}

}  // namespace stockbench
