#pragma once

#include <unordered_map>

#include "shop/buyer.h"

namespace stockbench {

// The orders that some users hold, by claim number: 1 up to the per-user limit.
class Claims {
 public:
  // Reads nothing when there is no limit.
  Claims(Buyer& buyer, std::span<const uint32_t> users);

  bool is_at_limit(uint32_t user) { return limit_ > 0 && std::ssize(held_[user]) >= limit_; }
  // The user's lowest free number, which is then theirs; nothing if they are at the limit.
  std::optional<int64_t> take(uint32_t user);

 private:
  int64_t limit_;
  std::unordered_map<uint32_t, std::vector<int64_t>> held_;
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
