#include "audit/ledger.h"

namespace stockbench {
namespace {

Bounds empty_bounds(int64_t keys, const Settings& settings) {
  return {Tally(keys, settings.cancel_share > 0), Tally(keys, settings.cancel_share > 0)};
}

}  // namespace

Ledger::Ledger(const Settings& settings, const HistoryView& history, const Observed& state)
    : settings_(settings),
      history_(history),
      state_(state),
      requests_(settings),
      effects_(history.records.size()),
      units_(empty_bounds(settings.products, settings)),
      orders_(empty_bounds(settings.per_user > 0 && last() > 0 ? requests_.make(last()).user : 0, settings)) {
  for (RequestId id = 1; id <= last(); ++id) {
    effects_[id - 1] = settle(id);
    if (effect(id) != Effect::none) enter(id);
  }
  for (Tally* tally : {&units_.least, &units_.most, &orders_.least, &orders_.most}) tally->close();
}

Request Ledger::request(RequestId id) const {
  return is_cancellation(id) ? requests_.make_cancellation(id, record(id).link) : requests_.make(id);
}

Effect Ledger::settle(RequestId id) const {
  if (changes_stock(record(id).outcome)) return Effect::certain;
  if (record(id).has(Flag::unsettled)) return Effect::possible;
  if (record(id).outcome != Outcome::unknown) return Effect::none;
  if (!state_.has_order) return Effect::possible;
  const bool committed = is_cancellation(id) ? !(*state_.has_order)[record(id).link - 1] : (*state_.has_order)[id - 1];
  return committed ? Effect::certain : Effect::none;
}

void Ledger::enter(RequestId id) {
  const Record& entry = record(id);
  const Nanos latest = entry.outcome == Outcome::unknown ? Nanos::max() : entry.answered;
  const auto enter_in = [&](Bounds& bounds, uint32_t key, int32_t amount) {
    const bool cancels = is_cancellation(id);
    const int32_t change = cancels ? -amount : amount;
    (cancels ? bounds.least : bounds.most).add(key, entry.decided, change);
    if (effect(id) == Effect::certain) (cancels ? bounds.most : bounds.least).add(key, latest, change);
  };
  const Request asked = request(id);
  for (const ProductId product : asked.products()) enter_in(units_, product, static_cast<int32_t>(settings_.quantity));
  if (settings_.per_user > 0) enter_in(orders_, asked.user, 1);
}

}  // namespace stockbench
