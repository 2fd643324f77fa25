#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "audit/ledger.h"
#include "base/text.h"

namespace stockbench {
namespace {

void match_rows_to_requests(const Ledger& ledger, Audit& audit) {
  const std::vector<bool>& exists = *ledger.state().has_order;
  std::vector<bool> cancelled(ledger.last());
  std::vector<bool> either_way(ledger.last());
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    const RequestId order = ledger.is_cancellation(id) ? ledger.record(id).link : id;
    if (ledger.effect(id) == Effect::certain && order != id) cancelled[order - 1] = true;
    if (ledger.effect(id) == Effect::possible) either_way[order - 1] = true;
  }
  int64_t missing = 0;
  int64_t orphans = 0;
  int64_t strangers = ledger.state().order_rows.value_or(0);
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    const bool due = ledger.is_certain_sale(id) && !cancelled[id - 1];
    strangers -= exists[id - 1] ? 1 : 0;
    if (either_way[id - 1]) continue;
    if (due && !exists[id - 1] && missing++ == 0) {
      audit.findings.push_back(
          {"missing_order", fmt::format("Request {} was told \"sold\", but has no order row.", id), {id}});
    }
    if (!due && exists[id - 1] && orphans++ == 0) {
      const std::string told = cancelled[id - 1] ? "its cancellation was confirmed"
                                                 : fmt::format("its answer was {}", name_of(ledger.record(id).outcome));
      audit.findings.push_back(
          {"orphan_order", fmt::format("Request {} has an order row, though {}.", id, told), {id}});
    }
  }
  if (strangers > 0) {
    audit.findings.push_back(
        {"orphan_order", fmt::format("No request has the id of {}.", counted(strangers, "order row"))});
  }
  audit.missing_orders = missing;
  audit.orphan_orders = orphans + strangers;
}

// A row that records another purchase leaves its request's own order missing.
void check_contents(const Ledger& ledger, Audit& audit) {
  int64_t wrong = 0;
  for (const OrderRow& row : ledger.state().contents) {
    if (row.id < 1 || row.id > ledger.last() || !ledger.is_certain_sale(static_cast<RequestId>(row.id))) continue;
    const Request request = ledger.request(static_cast<RequestId>(row.id));
    const int64_t quantity = ledger.settings().quantity;
    const bool right =
        row.user == request.user && row.quantity == quantity && std::ranges::count(request.products(), row.product) > 0;
    if (right || wrong++ > 0) continue;
    audit.findings.push_back(
        {"missing_order",
         fmt::format(
             "Request {} was user {} buying {} of product {}, but its order row has user {} and {} of product {}.",
             request.id, request.user, quantity, request.items[0], row.user, row.quantity, row.product),
         {request.id}});
  }
  audit.missing_orders = audit.missing_orders.value_or(0) + wrong;
}

// A service's rows cannot be traced to requests, so they are counted: by user if it can list them, else as one lot.
void count_rows(const Ledger& ledger, Audit& audit) {
  struct Lot {
    int64_t rows = 0, certain = 0, possible = 0;
  };
  const auto& buyers = ledger.state().buyers;
  std::map<int64_t, Lot> lots;
  if (buyers) {
    for (const int64_t user : *buyers) ++lots[user].rows;
  } else {
    lots[0].rows = ledger.state().order_rows.value_or(0);
  }
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    if (ledger.effect(id) == Effect::none) continue;
    Lot& lot = lots[buyers ? ledger.request(id).user : 0];
    ++(ledger.effect(id) == Effect::certain ? lot.certain : lot.possible);
  }
  int64_t missing = 0;
  int64_t orphans = 0;
  for (const auto& [user, lot] : lots) {
    const int64_t surplus = lot.rows - std::clamp(lot.rows, lot.certain, lot.certain + lot.possible);
    int64_t& count = surplus < 0 ? missing : orphans;
    if (count == 0 && surplus != 0) {
      audit.findings.push_back(
          {surplus < 0 ? "missing_order" : "orphan_order",
           fmt::format("{} told \"sold\" {}, against {}.", buyers ? fmt::format("User {} was", user) : "Buyers were",
                       counted(lot.certain, "time"), counted(lot.rows, "order row"))});
    }
    count += std::abs(surplus);
  }
  audit.missing_orders = missing;
  audit.orphan_orders = orphans;
}

void check_per_user_limit(const Ledger& ledger, Audit& audit) {
  const int64_t limit = ledger.settings().per_user;
  std::map<int64_t, int64_t> rows;
  for (const int64_t user : ledger.state().buyers.value_or(std::vector<int64_t>())) ++rows[user];
  int64_t duplicates = 0;
  uint32_t example = 0;
  int64_t example_held = 0;
  for (uint32_t user = 1, users = ledger.last() > 0 ? ledger.user_of(ledger.last()) : 0; user <= users; ++user) {
    const int64_t held = std::max(ledger.orders().least.highest(user), rows.contains(user) ? rows[user] : 0);
    if (held > limit && duplicates == 0) std::tie(example, example_held) = std::pair(user, held);
    duplicates += std::max<int64_t>(held - limit, 0);
  }
  audit.duplicates = duplicates;
  if (duplicates == 0) return;
  std::vector<RequestId> sales;
  for (RequestId id = 1; id <= ledger.last() && sales.size() < 4; ++id) {
    if (ledger.is_certain_sale(id) && ledger.user_of(id) == example) sales.push_back(id);
  }
  const char* more = std::ssize(sales) < example_held ? " and more" : "";
  const std::string which = sales.size() > 1 ? fmt::format(" (requests {}{})", fmt::join(sales, ", "), more) : "";
  audit.findings.push_back({"duplicate",
                            fmt::format("User {} got {} with a limit of {}{}; {} in all went over a limit.", example,
                                        counted(example_held, "order"), limit, which, counted(duplicates, "sale")),
                            sales});
}

}  // namespace

void check_orders(const Ledger& ledger, Audit& audit) {
  audit.order_rows = ledger.state().order_rows;
  if (ledger.state().has_order) {
    match_rows_to_requests(ledger, audit);
    check_contents(ledger, audit);
  } else if (ledger.state().order_rows) {
    count_rows(ledger, audit);
  }
  if (ledger.settings().per_user > 0) check_per_user_limit(ledger, audit);
}

}  // namespace stockbench
