#pragma once

#include <unordered_map>

#include "tables/shop_tables.h"
#include "workload/buyer.h"

namespace stockbench {

// The orders that some users hold, by claim number: 1 up to the per-user limit.
class Claims {
 public:
  // Reads nothing if there is no limit, or no user is given.
  Claims(Buyer& buyer, std::span<const UserId> users);

  bool is_at_limit(UserId user) { return limit_ > 0 && std::ssize(held_[user]) >= limit_; }
  // The lowest free number of a user who is not at the limit. It is then theirs.
  int64_t take(UserId user);

 private:
  int64_t limit_;
  std::unordered_map<UserId, std::vector<int64_t>> held_;
};

// One INSERT for any number of order rows.
class OrderInsert {
 public:
  explicit OrderInsert(Buyer& buyer) : buyer_(buyer) {}

  void add(const Request& request, int64_t claim);
  // False if the unique key refused a claim; then no row was inserted.
  bool send();

 private:
  Buyer& buyer_;
  std::string statement_;
};

void delete_orders(Buyer& buyer, std::span<const RequestId> orders);

}  // namespace stockbench
