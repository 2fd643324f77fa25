#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "audit/invariants.h"
#include "base/assert.h"
#include "base/text.h"

namespace stockbench {
namespace {

// Counts missing and orphan orders, and keeps the first of each as a finding.
class OrderCheck {
 public:
  OrderCheck(const Ledger& ledger, Audit& audit) : ledger_(ledger), audit_(audit) {}

  int64_t missing() const { return missing_; }
  int64_t orphans() const { return orphans_; }

  void match_rows_to_requests(const std::vector<bool>& has_order) {
    const std::vector<Expected> expected = expected_rows();
    int64_t rows_without_request = ledger_.observed().order_rows.value_or(0);
    for (RequestId id = 1; id <= ledger_.last(); ++id) {
      const bool exists = has_order[id - 1];
      const Expected row = expected[id - 1];
      if (exists) --rows_without_request;
      if (row == Expected::present && !exists) add_missing(id);
      if (exists && (row == Expected::absent || row == Expected::removed)) add_orphan(id, row);
    }
    if (rows_without_request <= 0) return;
    orphans_ += rows_without_request;
    report(Finding::Kind::orphan_order,
           fmt::format("No request has the id of {}.", counted(rows_without_request, "order row")));
  }

  // A row that records another purchase leaves its request's own order missing.
  void check_contents() {
    const int64_t missing_before = missing_;
    const int64_t quantity = ledger_.settings().quantity;
    for (const OrderRow& row : ledger_.observed().contents) {
      if (row.id < 1 || row.id > ledger_.last() || !ledger_.is_certain_sale(static_cast<RequestId>(row.id))) continue;
      const Request request = ledger_.request(static_cast<RequestId>(row.id));
      const bool has_its_product = std::ranges::count(request.products(), row.product) > 0;
      if (row.user == request.user && row.quantity == quantity && has_its_product) continue;
      ++missing_;
      if (missing_ > missing_before + 1) continue;
      report(Finding::Kind::missing_order,
             fmt::format(
                 "Request {} was user {} buying {} of product {}, but its order row has user {} and {} of product {}.",
                 request.id, request.user, quantity, request.items[0], row.user, row.quantity, row.product),
             {request.id});
    }
  }

  // Rows that cannot be traced to requests are counted: for each user if the rows name one, or else all together.
  void count_rows() {
    const bool by_user = ledger_.observed().buyers.has_value();
    for (const auto& [user, group] : groups_of_rows()) {
      const int64_t surplus =
          group.rows - std::clamp(group.rows, group.certain_sales, group.certain_sales + group.possible_sales);
      if (surplus == 0) continue;
      int64_t& count = surplus < 0 ? missing_ : orphans_;
      if (count == 0) {
        report(
            surplus < 0 ? Finding::Kind::missing_order : Finding::Kind::orphan_order,
            fmt::format("{} told \"sold\" {}, against {}.", by_user ? fmt::format("User {} was", user) : "Buyers were",
                        counted(group.certain_sales, "time"), counted(group.rows, "order row")));
      }
      count += std::abs(surplus);
    }
  }

 private:
  enum class Expected : uint8_t { absent, present, removed, either };
  struct Group {
    int64_t rows = 0;
    int64_t certain_sales = 0;
    int64_t possible_sales = 0;
  };

  // By the id of the order row. A request's id can be lower than its parent's, so the sales are entered first.
  std::vector<Expected> expected_rows() const {
    std::vector<Expected> expected(ledger_.last(), Expected::absent);
    for (RequestId id = 1; id <= ledger_.last(); ++id) {
      if (ledger_.is_certain_sale(id)) expected[id - 1] = Expected::present;
    }
    for (RequestId id = 1; id <= ledger_.last(); ++id) {
      const RequestId parent = ledger_.record(id).parent();
      Expected& row = expected[(parent != 0 ? parent : id) - 1];
      const bool removes_row = traits_of(ledger_.record(id).kind).direction < 0;
      if (ledger_.took_effect(id) == TookEffect::possibly) row = Expected::either;
      if (ledger_.took_effect(id) == TookEffect::certainly && removes_row) row = Expected::removed;
    }
    return expected;
  }

  std::map<int64_t, Group> groups_of_rows() const {
    constexpr int64_t kEverybody = 0;
    const auto& buyers = ledger_.observed().buyers;
    std::map<int64_t, Group> groups;
    if (buyers) {
      for (const int64_t user : *buyers) ++groups[user].rows;
    } else {
      groups[kEverybody].rows = ledger_.observed().order_rows.value_or(0);
    }
    for (RequestId id = 1; id <= ledger_.last(); ++id) {
      if (ledger_.took_effect(id) == TookEffect::no) continue;
      // Only a service lacks the ids of its rows, and it is sent no cancellations.
      STOCKBENCH_ASSERT(ledger_.is_purchase(id));
      Group& group = groups[buyers ? ledger_.request(id).user : kEverybody];
      int64_t& sales = ledger_.took_effect(id) == TookEffect::certainly ? group.certain_sales : group.possible_sales;
      ++sales;
    }
    return groups;
  }

  void add_missing(RequestId id) {
    ++missing_;
    if (missing_ > 1) return;
    report(Finding::Kind::missing_order, fmt::format("Request {} was told \"sold\", but has no order row.", id), {id});
  }

  void add_orphan(RequestId id, Expected row) {
    ++orphans_;
    if (orphans_ > 1) return;
    const std::string told = row == Expected::removed
                                 ? "its cancellation was confirmed"
                                 : fmt::format("its answer was {}", name_of(ledger_.record(id).outcome));
    report(Finding::Kind::orphan_order, fmt::format("Request {} has an order row, though {}.", id, told), {id});
  }

  void report(Finding::Kind kind, std::string text, std::vector<RequestId> requests = {}) {
    audit_.findings.push_back({kind, std::move(text), std::move(requests)});
  }

  const Ledger& ledger_;
  Audit& audit_;
  int64_t missing_ = 0;
  int64_t orphans_ = 0;
};

}  // namespace

bool orders_match_sales(const Ledger& ledger, Audit& audit) {
  const Observed& observed = ledger.observed();
  audit.order_rows = observed.order_rows;
  if (!observed.has_order && !observed.order_rows) return true;
  OrderCheck check(ledger, audit);
  if (observed.has_order) {
    check.match_rows_to_requests(*observed.has_order);
    check.check_contents();
  } else {
    check.count_rows();
  }
  audit.missing_orders = check.missing();
  audit.orphan_orders = check.orphans();
  return check.missing() == 0 && check.orphans() == 0;
}

}  // namespace stockbench
