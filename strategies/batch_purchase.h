#pragma once

#include <map>

#include "workloads/stock/rules.h"

namespace stockbench {

// The purchase for many requests at once, inside the leader's open transaction: one insert and one update.
// Members are served in their order. Their outcomes hold only once the leader has committed.
class BatchPurchase {
 public:
  struct Member {
    Request request;
    Outcome outcome = Outcome::pending;
  };

  BatchPurchase(Buyer& leader, std::span<Member> members) : leader_(leader), members_(members) {}

  // Inserts everybody's order before any stock is locked, on the guess that there is enough for all. It does
  // nothing behind a foreign key, where that would deadlock, or a per-user limit, which must be read under the lock.
  void insert_ahead();
  // Takes the stock for all at once if their orders are in; failing that, locks the rows and decides for each.
  void write();

  bool changed_anything() const { return !winners_.empty(); }
  bool ran_short() const { return ran_short_; }

 private:
  struct Row {
    int64_t remain = INT64_MAX / 2;  // until it is read
    int64_t taken = 0;

    int64_t left() const { return remain - taken; }
  };

  void lock_rows();
  // False if the unique key refused a claim.
  bool decide_and_write_orders();
  // False if a row had too little.
  bool take_stock();
  std::string units_taken_sql(std::span<const ProductId> products) const;

  Buyer& leader_;
  std::span<Member> members_;
  std::map<ProductId, Row> rows_;
  std::vector<RequestId> winners_;
  bool inserted_ahead_ = false;
  bool ran_short_ = false;
};

}  // namespace stockbench
