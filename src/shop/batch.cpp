#include "shop/batch.h"

#include <algorithm>

#include "shop/orders.h"

namespace stockbench {

void BatchPurchase::write() {
  // A claim that another instance took since our snapshot fails the whole INSERT. A new snapshot shows it, and
  // refuses that one buyer.
  while (!try_write()) {
    leader_.rollback();
    leader_.begin();
  }
}

void BatchPurchase::lock_rows() {
  rows_.clear();
  for (const Member& member : members_) {
    for (const ProductId product : member.request.products()) rows_[product];
  }
  std::string ids;
  for (const auto& [product, row] : rows_) ids += (ids.empty() ? "" : ", ") + std::to_string(product);
  const std::string& stock = leader_.shop().stock;
  if (leader_.settings().early_read) leader_.query(fmt::format("SELECT remain FROM {} WHERE id IN ({})", stock, ids));
  const SqlResult found =
      leader_.query_locking(fmt::format("SELECT id, remain FROM {} WHERE id IN ({}) FOR UPDATE", stock, ids));
  for (size_t row = 0; row < found.rows(); ++row) {
    rows_[static_cast<ProductId>(found.number(row, 0))] = {found.number(row, 1), found.number(row, 1)};
  }
}

bool BatchPurchase::try_write() {
  lock_rows();
  std::vector<uint32_t> users;
  for (const Member& member : members_) users.push_back(member.request.user);
  Claims claims(leader_, users);
  const int64_t quantity = leader_.settings().quantity;
  OrderInsert insert(leader_);
  std::vector<RequestId> cancelled;
  winners_.clear();

  for (auto& [request, outcome] : members_) {
    const auto is_short = [&](ProductId product) { return rows_[product].after < quantity; };
    if (request.cancels != 0) {
      outcome = Outcome::cancelled;
      cancelled.push_back(request.cancels);
    } else if (std::ranges::any_of(request.products(), is_short)) {
      outcome = Outcome::sold_out;
    } else if (const auto claim = claims.take(request.user)) {
      outcome = Outcome::sold;
      insert.add(request, *claim);
    } else {
      outcome = Outcome::refused;
    }
    if (!changes_stock(outcome)) continue;
    winners_.push_back(request.id);
    for (const ProductId product : request.products())
      rows_[product].after += request.cancels != 0 ? quantity : -quantity;
  }

  leader_.commit_for(winners_);
  update_rows();
  if (!insert.send()) return false;
  delete_orders(leader_, cancelled);
  return true;
}

void BatchPurchase::update_rows() {
  std::erase_if(rows_, [](const auto& entry) { return entry.second.before == entry.second.after; });
  if (rows_.empty()) return;
  // The server tries a CASE's arms one by one for each row, so a long one is sent in parts.
  constexpr int kArms = 200;
  for (auto row = rows_.begin(); row != rows_.end();) {
    std::string arms;
    std::vector<ProductId> ids;
    for (; row != rows_.end() && ids.size() < kArms; ++row) {
      arms += fmt::format(" WHEN {} THEN {}", row->first, row->second.after);
      ids.push_back(row->first);
    }
    leader_.execute(fmt::format("UPDATE {} SET remain = CASE id{} END WHERE id IN ({})", leader_.shop().stock, arms,
                                fmt::join(ids, ", ")));
  }
}

}  // namespace stockbench
