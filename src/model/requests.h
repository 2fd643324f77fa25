#pragma once

#include <vector>

#include "base/random.h"
#include "model/request.h"

namespace stockbench {

// When a request's second delivery starts.
enum class Resend { never, at_once, after_answer };

// What each request of a run asks for: a pure function of the settings and its id.
class Requests {
 public:
  explicit Requests(const Settings& settings);

  // Exact, except in an open-ended run, where it is the most that there can be.
  int64_t count() const { return count_; }
  // The sales that a right strategy makes if nothing is cancelled.
  int64_t possible_sales() const;
  // Whether any request is planned to act on an earlier sale.
  bool need_parents() const { return settings_.cancel_share > 0; }

  // If the kind needs a parent and there is none yet, the request is a purchase instead.
  RequestKind planned_kind(RequestId id) const;
  Resend planned_resend(RequestId id) const;
  Request make_purchase(RequestId id) const;
  // `parent` is zero for a kind that has none.
  Request make(RequestId id, RequestKind kind, RequestId parent) const;
  // Whose turn this request is. Each user's turns are consecutive.
  UserId user_of(RequestId id) const;

 private:
  ProductId draw_product(Random& random) const;
  void draw_items(Random& random, Request& request) const;

  Settings settings_;
  int64_t count_;
  std::vector<double> popularity_;  // cumulative; empty when all products are equally wanted
};

// The times at which the requests of an open loop are due.
class Arrivals {
 public:
  explicit Arrivals(const Settings& settings);
  Nanos next();

 private:
  Settings settings_;
  Random random_;
  double position_ = 0;
};

}  // namespace stockbench
