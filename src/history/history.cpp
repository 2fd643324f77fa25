#include "history/history.h"

namespace stockbench {

History::History(const Settings& settings, int64_t capacity)
    : requests(static_cast<size_t>(capacity), static_cast<size_t>(settings.items)),
      counters(static_cast<size_t>(settings.threads)),
      lock_waits(static_cast<size_t>(settings.products)) {}

HistoryView History::view(int64_t count) const {
  HistoryView view{requests.records(static_cast<size_t>(count)), requests.reads(static_cast<size_t>(count))};
  for (const Counters& thread : counters.first(counters.size())) view.totals.add(thread);
  view.interference = messages->doubt.text();
  return view;
}

}  // namespace stockbench
