#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "audit/ledger.h"
#include "base/text.h"

namespace stockbench {
namespace {

std::string of_product(const Ledger& ledger, ProductId product) {
  return ledger.settings().products > 1 ? fmt::format(" of product {}", product) : "";
}

// Without it, the evidence would seem to disagree with the `sold` column.
std::string counting_unanswered(const Ledger& ledger) {
  int64_t written = 0;
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    written += ledger.record(id).outcome == Outcome::unknown && ledger.is_certain_sale(id) ? 1 : 0;
  }
  return written > 0 ? fmt::format(" (counting {} that committed but got no answer)", counted(written, "request")) : "";
}

// A committed absolute write uses up the state that it read and makes the next one.
struct StateEvent {
  ProductId product;
  int32_t value;
  Nanos time;
  RequestId request;
  bool reads;
};

std::vector<StateEvent> state_events(const Ledger& ledger) {
  const auto items = static_cast<size_t>(ledger.settings().items);
  std::vector<StateEvent> events;
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    const Record& record = ledger.record(id);
    if (ledger.effect(id) == Effect::none || !record.has(Flag::absolute_write)) continue;
    const Request request = ledger.request(id);
    const auto change =
        static_cast<int32_t>(ledger.is_cancellation(id) ? ledger.settings().quantity : -ledger.settings().quantity);
    for (size_t item = 0; item < items; ++item) {
      const int32_t read = ledger.history().reads[(id - 1) * items + item];
      events.push_back({request.items[item], read + change, record.decided, id, false});
      if (ledger.effect(id) == Effect::certain) events.push_back({request.items[item], read, record.decided, id, true});
    }
  }
  std::ranges::sort(events, {}, [](const StateEvent& event) {
    return std::tie(event.product, event.value, event.time, event.reads);
  });
  return events;
}

Finding stale_write_finding(const Ledger& ledger, const StateEvent& stale, RequestId earlier) {
  const std::string read = fmt::format("read {}{}", stale.value, of_product(ledger, stale.product));
  if (earlier == 0) {
    return {"lost_update",
            fmt::format("Request {} {}, which no committed write had made, and wrote from it.", stale.request, read),
            {stale.request}};
  }
  const auto wrote = [&](RequestId id) {
    return stale.value + (ledger.is_cancellation(id) ? 1 : -1) * ledger.settings().quantity;
  };
  const std::string written = wrote(earlier) == wrote(stale.request)
                                  ? fmt::format("both wrote {}", wrote(earlier))
                                  : fmt::format("wrote {} and {}", wrote(earlier), wrote(stale.request));
  return {"lost_update",
          fmt::format("Requests {} and {} both {} and {}.", earlier, stale.request, read, written),
          {earlier, stale.request}};
}

}  // namespace

void check_stock(const Ledger& ledger, Audit& audit) {
  const Observed& state = ledger.state();
  const int64_t opening = ledger.settings().stock;
  int64_t lost = 0;
  int64_t oversold = 0;
  for (ProductId product = 1; product <= state.stock.size(); ++product) {
    const int64_t least_sold = ledger.units().least.total(product);
    const int64_t most_sold = ledger.units().most.total(product);
    const auto distance = [&](int64_t left) {
      return std::abs(left - std::clamp(left, opening - most_sold, opening - least_sold));
    };
    int64_t left = state.stock[product - 1];
    if (!state.second_copy.empty() && distance(left) == 0) left = state.second_copy[product - 1];

    if (lost == 0 && distance(left) > 0) {
      const std::string sold = with_commas(least_sold) +
                               (most_sold > least_sold ? " to " + with_commas(most_sold) : "") +
                               counting_unanswered(ledger);
      audit.findings.push_back(
          {"stock_mismatch",
           fmt::format("The stock{} began at {} and buyers were sold {}, yet {} {} left.", of_product(ledger, product),
                       with_commas(opening), sold, with_commas(left), left == 1 ? "is" : "are")});
    }
    lost += distance(left);

    // A negative stock shows how many of the unknown requests did buy.
    const int64_t peak = std::max(ledger.units().least.highest(product), std::min(opening - left, most_sold));
    if (oversold == 0 && peak > opening) {
      audit.findings.push_back(
          {"oversold", fmt::format("Buyers were sold {}{} from a stock of {}.", counted(peak, "unit"),
                                   of_product(ledger, product), with_commas(opening))});
    }
    oversold += std::max<int64_t>(peak - opening, 0);
  }
  audit.final_stock = std::accumulate(state.stock.begin(), state.stock.end(), int64_t{0});
  audit.lost_updates = lost;
  audit.oversold = oversold;
}

// Every read of a value needs a making of that value, earlier and its own. A cancellation makes a value anew.
void check_writes(const Ledger& ledger, Audit& audit) {
  const std::vector<StateEvent> events = state_events(ledger);
  if (events.empty()) return;
  int64_t stale_writes = 0;
  int64_t unused = 0;
  RequestId last_reader = 0;
  const StateEvent* first_stale = nullptr;
  RequestId its_rival = 0;
  for (size_t at = 0; at < events.size(); ++at) {
    const StateEvent& event = events[at];
    if (at == 0 || event.product != events[at - 1].product || event.value != events[at - 1].value) {
      unused = event.value == ledger.settings().stock ? 1 : 0;
      last_reader = 0;
    }
    unused += event.reads ? -1 : 1;
    if (unused < 0) {
      unused = 0;
      ++stale_writes;
      if (first_stale == nullptr || event.time < first_stale->time)
        std::tie(first_stale, its_rival) = std::pair(&event, last_reader);
    }
    if (event.reads) last_reader = event.request;
  }
  audit.stale_writes = stale_writes;
  if (first_stale != nullptr) audit.findings.push_back(stale_write_finding(ledger, *first_stale, its_rival));
}

}  // namespace stockbench
