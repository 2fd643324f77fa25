#include "shop/batch.h"

#include <algorithm>

namespace stockbench {

void BatchPurchase::insert_ahead() {
  const Settings& settings = leader_.settings();
  if (!settings.foreign_key && settings.per_user == 0) inserted_ahead_ = decide_and_write_orders();
}

void BatchPurchase::write() {
  if (inserted_ahead_) {
    if (take_stock()) return;
    leader_.restart_transaction();
  }
  // A claim that another instance took since our snapshot fails the whole INSERT. A new snapshot shows it, and
  // refuses that one buyer.
  lock_rows();
  while (!decide_and_write_orders()) {
    leader_.restart_transaction();
    lock_rows();
  }
  take_stock();
}

void BatchPurchase::lock_rows() {
  rows_.clear();
  for (const Member& member : members_) {
    for (const ProductId product : member.request.products()) rows_[product];
  }
  std::string ids;
  for (const auto& [product, row] : rows_) ids += (ids.empty() ? "" : ", ") + std::to_string(product);
  const SqlResult found = leader_.query_locking(
      fmt::format("SELECT id, remain FROM {} WHERE id IN ({}) FOR UPDATE", leader_.shop().stock, ids));
  for (size_t row = 0; row < found.rows(); ++row) {
    rows_[static_cast<ProductId>(found.number(row, 0))].remain = found.number(row, 1);
  }
}

bool BatchPurchase::decide_and_write_orders() {
  const int64_t quantity = leader_.settings().quantity;
  std::vector<uint32_t> users;
  for (const Member& member : members_) users.push_back(member.request.user);
  Claims claims(leader_, users);
  OrderInsert insert(leader_);
  std::vector<RequestId> cancelled;
  winners_.clear();

  const auto is_short = [&](ProductId product) { return rows_[product].remain - rows_[product].taken < quantity; };
  for (auto& [request, outcome] : members_) {
    if (request.cancels != 0) {
      outcome = Outcome::cancelled;
      cancelled.push_back(request.cancels);
    } else if (claims.is_at_limit(request.user)) {
      outcome = Outcome::refused;
    } else if (std::ranges::any_of(request.products(), is_short)) {
      outcome = Outcome::sold_out;
      ran_short_ = true;
    } else {
      outcome = Outcome::sold;
      insert.add(request, claims.take(request.user).value());
    }
    if (!changes_stock(outcome)) continue;
    winners_.push_back(request.id);
    for (const ProductId product : request.products())
      rows_[product].taken += request.cancels != 0 ? -quantity : quantity;
  }

  leader_.commit_for(winners_);
  if (!insert.send()) return false;
  delete_orders(leader_, cancelled);
  return true;
}

bool BatchPurchase::take_stock() {
  std::erase_if(rows_, [](const auto& entry) { return entry.second.taken == 0; });
  // The server tries a CASE's arms one by one for each row, so a long one is sent in parts.
  constexpr size_t kArms = 100;
  for (auto row = rows_.begin(); row != rows_.end();) {
    std::string units = "CASE id";
    std::vector<ProductId> ids;
    for (; row != rows_.end() && ids.size() < kArms; ++row) {
      units += fmt::format(" WHEN {} THEN {}", row->first, row->second.taken);
      ids.push_back(row->first);
    }
    units = ids.size() == 1 ? std::to_string(std::prev(row)->second.taken) : units + " END";
    const std::string update = fmt::format("UPDATE {0} SET remain = remain - {1} WHERE id IN ({2}) AND remain >= {1}",
                                           leader_.shop().stock, units, fmt::join(ids, ", "));
    if (leader_.execute(update) < std::ssize(ids)) return false;
  }
  return true;
}

}  // namespace stockbench
