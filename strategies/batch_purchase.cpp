#include "batch_purchase.h"

#include <algorithm>

namespace stockbench {

void BatchPurchase::insert_ahead() {
  const Settings& settings = leader_.settings();
  if (!settings.foreign_key && settings.per_user == 0) inserted_ahead_ = decide_and_write_orders();
}

void BatchPurchase::write() {
  if (inserted_ahead_) {
    if (take_stock()) return;
    leader_.sql().restart_transaction();
  }
  // A claim that another instance took since our snapshot fails the whole INSERT. A new snapshot shows it, and
  // refuses that one buyer.
  // The loop ends, because each further round follows a claim that is now visible.
  lock_rows();
  while (!decide_and_write_orders()) {
    leader_.sql().restart_transaction();
    lock_rows();
  }
  take_stock();
}

void BatchPurchase::lock_rows() {
  rows_.clear();
  for (const Member& member : members_) {
    for (const ProductId product : member.request.products()) rows_.try_emplace(product);
  }
  std::string ids;
  for (const auto& [product, row] : rows_) ids += (ids.empty() ? "" : ", ") + std::to_string(product);
  const SqlResult found = leader_.sql().query_locking(
      fmt::format("SELECT id, remain FROM {} WHERE id IN ({}) FOR UPDATE", stock_table(leader_.run()), ids));
  for (size_t row = 0; row < found.rows(); ++row) {
    rows_[static_cast<ProductId>(found.number(row, 0))].remain = found.number(row, 1);
  }
}

bool BatchPurchase::decide_and_write_orders() {
  const Settings& settings = leader_.settings();
  std::vector<UserId> users;
  for (const Member& member : members_) users.push_back(member.request.user);
  Claims claims(leader_, users);
  OrderInsert insert(leader_);
  std::vector<RequestId> cancelled;
  winners_.clear();

  for (Member& member : members_) {
    const Request& request = member.request;
    const auto has_enough = [&](size_t item) { return rows_[request.items[item]].left() >= settings.quantity; };
    const Decision decision = decide(request, claims, has_enough);
    member.outcome = decision.outcome;
    if (decision.outcome == Outcome::sold_out) ran_short_ = true;
    if (!is_success(decision.outcome)) continue;
    winners_.push_back(request.id);
    for (const ProductId product : request.products()) rows_[product].taken += request.units(settings);
    if (request.is_purchase()) {
      insert.add(request, decision.claim);
    } else {
      cancelled.push_back(request.parent);
    }
  }

  leader_.attempt().commit_for(winners_);
  if (!insert.send()) return false;
  delete_orders(leader_, cancelled);
  return true;
}

bool BatchPurchase::take_stock() {
  // The server tries a CASE's arms one by one for each row, so a long one is sent in parts.
  constexpr size_t kMostArms = 100;
  std::vector<ProductId> changed;
  for (const auto& [product, row] : rows_) {
    if (row.taken != 0) changed.push_back(product);
  }
  for (size_t first = 0; first < changed.size(); first += kMostArms) {
    const std::span<const ProductId> part =
        std::span(changed).subspan(first, std::min(kMostArms, changed.size() - first));
    const std::string update = fmt::format("UPDATE {0} SET remain = remain - {1} WHERE id IN ({2}) AND remain >= {1}",
                                           stock_table(leader_.run()), units_taken_sql(part), fmt::join(part, ", "));
    if (leader_.sql().write(update).matched < std::ssize(part)) return false;
  }
  return true;
}

std::string BatchPurchase::units_taken_sql(std::span<const ProductId> products) const {
  if (products.size() == 1) return std::to_string(rows_.at(products.front()).taken);
  std::string units = "CASE id";
  for (const ProductId product : products) units += fmt::format(" WHEN {} THEN {}", product, rows_.at(product).taken);
  return units + " END";
}

}  // namespace stockbench
