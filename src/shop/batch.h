#pragma once

#include <map>

#include "shop/buyer.h"

namespace stockbench {

// The purchase for many requests at once: one locking read, one update, one insert, one commit.
class BatchPurchase {
 public:
  struct Member {
    Request request;
    Outcome outcome = Outcome::pending;
  };

  // The leader's transaction is open. Members are served in their order.
  BatchPurchase(Buyer& leader, std::span<Member> members) : leader_(leader), members_(members) {}

  // Decides and writes. The outcomes hold only once the leader has committed.
  void write();
  bool changed_anything() const { return !winners_.empty(); }

 private:
  struct Row {
    int64_t before = 0;
    int64_t after = 0;
  };

  void lock_rows();
  bool try_write();
  void update_rows();

  Buyer& leader_;
  std::span<Member> members_;
  std::map<ProductId, Row> rows_;
  std::vector<RequestId> winners_;
};

}  // namespace stockbench
