#pragma once

#include "audit/tally.h"
#include "history/history_view.h"
#include "model/observed.h"
#include "model/requests.h"

// How the audit judges a run in which it does not know every outcome.
//
// Each request that took effect adds to some accounts: units sold of a product, orders held by a user. The ledger
// decides for each request whether it took effect:
//
//   the request                                            took effect
//   was told "sold" or "cancelled"                         certainly
//   was told anything else                                 certainly not
//   is `unknown` (it sent COMMIT and got no answer),
//     and order rows can be matched to requests            certainly, or certainly not: its order row decides
//     and they cannot                                      possibly
//   is flagged `unsettled` (it may be half done)           possibly, whatever its order row says
//
// So each account has two bounds. `least` counts the sales that are certain, and `most` also those that are possible.
// For a cancellation it is the other way round, because it subtracts: `least` also counts the possible ones.
// An invariant is broken only if it is broken for every value between the bounds.
//
// Example: the stock is 10 and there are no order rows. Six buyers are told "sold", and two are unknown. Then between 6
// and 8 units were sold, so 2, 3 or 4 left is right. With 5 left, an update was lost whatever the two did.
//
// The bounds also have a time. A request took effect somewhere between its `decided` and its `answered`; an unknown
// one, at any time after its `decided`. `most` rises as early and falls as late as that allows, and `least` does the
// opposite. So the true level lies between them at every moment. This is how an oversale is found even if a later
// cancellation hides it from the totals.

namespace stockbench {

enum class TookEffect : uint8_t { no, possibly, certainly };

struct Bounds {
  Tally least;
  Tally most;
};

class Ledger {
 public:
  Ledger(const Settings& settings, const HistoryView& history, const Observed& observed);

  const Settings& settings() const { return settings_; }
  const HistoryView& history() const { return history_; }
  const Observed& observed() const { return observed_; }
  const Bounds& bounds(Account account) const { return bounds_[static_cast<size_t>(account)]; }

  // Requests have the ids from 1 to this.
  RequestId last() const { return static_cast<RequestId>(history_.records.size()); }
  const Record& record(RequestId id) const { return history_.records[id - 1]; }
  Request request(RequestId id) const { return requests_.make(id, record(id).kind, record(id).parent()); }
  // Whose turn it was. A request with a parent acts for that parent's user instead.
  UserId user_of(RequestId id) const { return requests_.user_of(id); }
  UserId last_user() const { return last() > 0 ? user_of(last()) : 0; }

  TookEffect took_effect(RequestId id) const { return took_effect_[id - 1]; }
  bool is_purchase(RequestId id) const { return record(id).kind == RequestKind::purchase; }
  bool is_certain_sale(RequestId id) const { return took_effect(id) == TookEffect::certainly && is_purchase(id); }
  int64_t count_flagged(Flag flag) const;

 private:
  TookEffect decide(RequestId id) const;
  void enter(RequestId id);

  const Settings& settings_;
  const HistoryView& history_;
  const Observed& observed_;
  Requests requests_;
  std::vector<TookEffect> took_effect_;
  std::array<Bounds, kAccountCount> bounds_;
};

}  // namespace stockbench
