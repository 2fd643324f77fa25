#include "history/history.h"

#include <new>

namespace stockbench {
namespace {

constexpr size_t kTracedSteps = 8192;
constexpr size_t kTrackedConnections = size_t{1} << 20;

}  // namespace

void FirstMessage::leave(std::string_view text, ExitStatus status) {
  if (taken_.exchange(true)) return;
  text_.assign(text);
  status_ = status;
  written_ = true;
}

void Control::fail(const std::exception& error) {
  const auto* known = dynamic_cast<const Error*>(&error);
  fatal.leave(error.what(), known != nullptr ? known->status() : ExitStatus::environment);
  attention.raise();
}

History::History(const Settings& settings, int64_t capacity)
    : items_(static_cast<size_t>(settings.items)),
      control_(1),
      records_(static_cast<size_t>(capacity)),
      reads_(static_cast<size_t>(capacity) * items_),
      counters_(static_cast<size_t>(settings.threads)),
      trace_(kTracedSteps),
      connections_(kTrackedConnections),
      lock_waits_(static_cast<size_t>(settings.products) + 1) {
  new (&control()) Control();
}

Counters History::totals() const {
  Counters totals;
  for (const Counters& thread : counters_.first(counters_.size())) totals.add(thread);
  return totals;
}

HistoryView History::view(int64_t count, bool cut_short) const {
  const auto requests = static_cast<size_t>(count);
  return {records_.first(requests), reads_.first(requests * items_), totals(), cut_short};
}

// A lock-free stack, so that a killed instance cannot leave it locked.
void History::offer_for_cancelling(RequestId order) const {
  RequestId& below = record(order).link;
  RequestId top = control().latest_order;
  do {
    below = top;
  } while (!control().latest_order.compare_exchange_weak(top, order));
}

RequestId History::take_order_to_cancel() const {
  RequestId top = control().latest_order;
  while (top != 0 && !control().latest_order.compare_exchange_weak(top, record(top).link)) {
  }
  return top;
}

void History::trace(RequestId request, Time start, Time end, std::string_view text, std::string_view result) const {
  const size_t index = control().traced++;
  if (index >= trace_.size()) return;
  TracedStep& step = trace_[index];
  step.start = start - control().start;
  step.end = end - control().start;
  step.text.assign(text);
  step.result.assign(result);
  std::atomic_ref(step.request).store(request, std::memory_order_release);
}

void History::add_connection(int64_t id) const {
  std::atomic_ref(connections_[control().connections++ % connections_.size()]).store(id);
}

std::vector<int64_t> History::connection_ids() const {
  std::vector<int64_t> ids;
  for (int64_t& id : connections_.first(control().connections)) ids.push_back(std::atomic_ref(id).load());
  return ids;
}

}  // namespace stockbench
