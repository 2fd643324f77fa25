#include "audit/ledger.h"

#include <algorithm>

#include "base/assert.h"

namespace stockbench {
namespace {

Bounds empty_bounds(int64_t keys, const Requests& requests) {
  const Tally::Motion motion = requests.need_parents() ? Tally::Motion::rises_and_falls : Tally::Motion::only_rises;
  return {Tally(keys, motion), Tally(keys, motion)};
}

}  // namespace

Ledger::Ledger(const Settings& settings, const HistoryView& history, const Observed& observed)
    : settings_(settings),
      history_(history),
      observed_(observed),
      requests_(settings),
      took_effect_(history.records.size()),
      bounds_{empty_bounds(settings.products, requests_),
              empty_bounds(settings.per_user > 0 ? last_user() : 0, requests_)} {
  STOCKBENCH_ASSERT(std::ssize(observed.stock) == settings.products);
  STOCKBENCH_ASSERT(!observed.has_order || observed.has_order->size() == history.records.size());
  for (RequestId id = 1; id <= last(); ++id) {
    took_effect_[id - 1] = decide(id);
    if (took_effect(id) != TookEffect::no) enter(id);
  }
  // A request takes its whole quantity or nothing, unless it was stopped half way.
  if (count_flagged(Flag::unsettled) == 0) unit_step_ = settings.quantity;
  for (Bounds& bounds : bounds_) {
    bounds.least.close();
    bounds.most.close();
  }
}

int64_t Ledger::count_flagged(Flag flag) const {
  return std::ranges::count_if(history_.records, [&](const Record& record) { return record.has(flag); });
}

TookEffect Ledger::decide(RequestId id) const {
  const Record& entry = record(id);
  if (is_success(entry.outcome)) return TookEffect::certainly;
  if (entry.has(Flag::unsettled)) return TookEffect::possibly;
  if (entry.outcome != Outcome::unknown) return TookEffect::no;
  if (!observed_.has_order) return TookEffect::possibly;
  const bool row_exists = (*observed_.has_order)[request(id).order() - 1];
  const bool creates_row = traits_of(entry.kind).direction > 0;
  return row_exists == creates_row ? TookEffect::certainly : TookEffect::no;
}

void Ledger::enter(RequestId id) {
  const Record& entry = record(id);
  const Nanos earliest = entry.earliest_effect;
  const Nanos latest = entry.outcome == Outcome::unknown ? Nanos::max() : entry.answered;
  for (const Effect& effect : effects_of(request(id), settings_)) {
    Bounds& bounds = bounds_[static_cast<size_t>(effect.account)];
    // The bound on the side that the change moves towards must allow for it as soon as it is possible.
    Tally& leading = effect.delta > 0 ? bounds.most : bounds.least;
    // The other bound follows only when the change is certain.
    Tally& following = effect.delta > 0 ? bounds.least : bounds.most;
    leading.add(effect.key, earliest, effect.delta);
    if (took_effect(id) == TookEffect::certainly) following.add(effect.key, latest, effect.delta);
  }
}

}  // namespace stockbench
