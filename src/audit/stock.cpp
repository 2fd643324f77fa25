#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "audit/invariants.h"
#include "base/text.h"

namespace stockbench {
namespace {

// How far this many units left is from the nearest number that the sales allow.
int64_t mismatch(const Ledger& ledger, ProductId product, int64_t left) {
  const Bounds& sold = ledger.bounds(Account::units_sold);
  const int64_t lowest = ledger.settings().stock - sold.most.total(product);
  const int64_t highest = ledger.settings().stock - sold.least.total(product);
  if (left < lowest) return lowest - left;
  if (left > highest) return left - highest;
  const int64_t remainder = (left - lowest) % ledger.unit_step();
  return std::min(remainder, ledger.unit_step() - remainder);
}

// If the stock is kept in two places and the first is right, the second is judged.
int64_t units_left(const Ledger& ledger, ProductId product) {
  const Observed& observed = ledger.observed();
  const int64_t left = observed.stock[product - 1];
  return !observed.second_copy.empty() && mismatch(ledger, product, left) == 0 ? observed.second_copy[product - 1]
                                                                               : left;
}

// Without it, the evidence would seem to disagree with the `sold` column.
std::string counting_unanswered(const Ledger& ledger) {
  int64_t committed = 0;
  for (RequestId id = 1; id <= ledger.last(); ++id) {
    if (ledger.record(id).outcome == Outcome::unknown && ledger.is_certain_sale(id)) ++committed;
  }
  if (committed == 0) return "";
  return fmt::format(" (counting {} that committed but got no answer)", counted(committed, "request"));
}

Finding mismatch_finding(const Ledger& ledger, ProductId product, int64_t left) {
  const int64_t least = ledger.bounds(Account::units_sold).least.total(product);
  const int64_t most = ledger.bounds(Account::units_sold).most.total(product);
  std::string sold = with_commas(least);
  if (most > least) sold += " to " + with_commas(most);
  if (most > least && ledger.unit_step() > 1) sold += fmt::format(" in steps of {}", with_commas(ledger.unit_step()));
  return {Finding::Kind::stock_mismatch,
          fmt::format("The stock{} began at {} and buyers bought {}{}, but the database has {} left.",
                      of_product(ledger, product), with_commas(ledger.settings().stock), sold,
                      counting_unanswered(ledger), with_commas(left))};
}

}  // namespace

std::string of_product(const Ledger& ledger, ProductId product) {
  return ledger.settings().products > 1 ? fmt::format(" of product {}", product) : "";
}

bool stock_matches_sales(const Ledger& ledger, Audit& audit) {
  if (ledger.observed().stock.empty()) return true;
  int64_t lost = 0;
  for (ProductId product = 1; product <= ledger.settings().products; ++product) {
    const int64_t left = units_left(ledger, product);
    const int64_t distance = mismatch(ledger, product, left);
    if (distance > 0 && lost == 0) audit.findings.push_back(mismatch_finding(ledger, product, left));
    lost += distance;
  }
  const std::vector<int64_t>& stock = ledger.observed().stock;
  audit.final_stock = std::accumulate(stock.begin(), stock.end(), int64_t{0});
  audit.lost_updates = lost;
  return lost == 0;
}

bool nothing_is_oversold(const Ledger& ledger, Audit& audit) {
  if (ledger.observed().stock.empty()) return true;
  const int64_t opening = ledger.settings().stock;
  const Bounds& sold = ledger.bounds(Account::units_sold);
  int64_t oversold = 0;
  for (ProductId product = 1; product <= ledger.settings().products; ++product) {
    // A negative stock shows how many of the unknown requests did buy.
    const int64_t shown_by_stock = std::min(opening - units_left(ledger, product), sold.most.total(product));
    const int64_t peak = std::max(sold.least.highest(product), shown_by_stock);
    if (peak <= opening) continue;
    if (oversold == 0) {
      audit.findings.push_back(
          {Finding::Kind::oversold, fmt::format("Buyers bought {}{} from a stock of {}.", counted(peak, "unit"),
                                                of_product(ledger, product), with_commas(opening))});
    }
    oversold += peak - opening;
  }
  audit.oversold = oversold;
  return oversold == 0;
}

}  // namespace stockbench
