#pragma once

#include "audit/audit.h"
#include "audit/tally.h"

namespace stockbench {

// Whether a request changed the stock.
enum class Effect : uint8_t { none, possible, certain };

// How much of each key was taken at every moment: for certain, and at the very most. Each change took place
// somewhere between its request's decision and its answer, and each bound takes the end that makes it safe.
struct Bounds {
  Tally least;
  Tally most;
};

// The history, added up. An unknown request is settled by its order row where there is one.
class Ledger {
 public:
  Ledger(const Settings& settings, const HistoryView& history, const Observed& state);

  const Settings& settings() const { return settings_; }
  const HistoryView& history() const { return history_; }
  const Observed& state() const { return state_; }

  RequestId last() const { return static_cast<RequestId>(history_.records.size()); }
  const Record& record(RequestId id) const { return history_.records[id - 1]; }
  Request request(RequestId id) const;
  // Whose turn it is in the sequence of requests, even if it became another user's cancellation.
  uint32_t user_of(RequestId id) const { return requests_.make(id).user; }
  Effect effect(RequestId id) const { return effects_[id - 1]; }
  bool is_cancellation(RequestId id) const { return record(id).has(Flag::cancellation); }
  bool is_certain_sale(RequestId id) const { return effect(id) == Effect::certain && !is_cancellation(id); }

  const Bounds& units() const { return units_; }    // by product
  const Bounds& orders() const { return orders_; }  // by user, if there is a per-user limit

 private:
  Effect settle(RequestId id) const;
  void enter(RequestId id);

  const Settings& settings_;
  const HistoryView& history_;
  const Observed& state_;
  Requests requests_;
  std::vector<Effect> effects_;
  Bounds units_;
  Bounds orders_;
};

// Each fills in its own counts and findings.
void check_stock(const Ledger& ledger, Audit& audit);
void check_writes(const Ledger& ledger, Audit& audit);
void check_orders(const Ledger& ledger, Audit& audit);
void check_turned_away(const Ledger& ledger, Audit& audit);
// Adds why it happened, from what the requests were seen to do.
void explain(const Ledger& ledger, Audit& audit);

}  // namespace stockbench
