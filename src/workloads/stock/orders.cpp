#include "workloads/stock/orders.h"

#include <fmt/compile.h>

#include <algorithm>

#include "base/assert.h"

namespace stockbench {

Claims::Claims(Buyer& buyer, std::span<const UserId> users) : limit_(buyer.settings().per_user) {
  if (limit_ == 0 || users.empty()) return;
  const SqlResult rows = buyer.sql().query(fmt::format("SELECT user_id, claim FROM {} WHERE user_id IN ({})",
                                                       orders_table(buyer.run()), fmt::join(users, ", ")));
  for (size_t row = 0; row < rows.rows(); ++row)
    held_[static_cast<UserId>(rows.number(row, 0))].push_back(rows.number(row, 1));
}

int64_t Claims::take(UserId user) {
  if (limit_ == 0) return 1;
  STOCKBENCH_ASSERT(!is_at_limit(user));
  std::vector<int64_t>& held = held_[user];
  std::ranges::sort(held);
  int64_t free = 1;
  for (const int64_t claim : held) {
    if (claim == free) ++free;
  }
  held.push_back(free);
  return free;
}

void OrderInsert::add(const Request& request, int64_t claim) {
  if (!buyer_.settings().orders) return;
  const bool limited = buyer_.settings().per_user > 0;
  if (statement_.empty()) {
    statement_.reserve(128);
    statement_.append("INSERT INTO ").append(orders_table(buyer_.run())).append(" (id, user_id, product_id, quantity");
    statement_.append(limited ? ", claim) VALUES " : ") VALUES ");
  } else {
    statement_ += ',';
  }
  std::array<char, 96> row;
  char* end = fmt::format_to(row.data(), FMT_COMPILE("({}, {}, {}, {}"), request.id, request.user, request.items[0],
                             buyer_.settings().quantity);
  if (limited) end = fmt::format_to(end, FMT_COMPILE(", {}"), claim);
  statement_.append(row.data(), end).push_back(')');
}

bool OrderInsert::send() {
  try {
    if (!statement_.empty()) buyer_.sql().write(statement_);
    return true;
  } catch (const StoreError& error) {
    if (error.kind() != StoreError::Kind::duplicate || !buyer_.settings().unique_key) throw;
    return false;
  }
}

void delete_orders(Buyer& buyer, std::span<const RequestId> orders) {
  if (!buyer.settings().orders) return;
  // One DELETE of several ids may be planned as a scan, whose gap locks would stop other batches' inserts.
  for (const RequestId order : orders)
    buyer.sql().write(fmt::format("DELETE FROM {} WHERE id = {}", orders_table(buyer.run()), order));
}

}  // namespace stockbench
