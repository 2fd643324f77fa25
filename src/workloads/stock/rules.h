#pragma once

#include "workloads/stock/orders.h"

namespace stockbench {

struct Decision {
  Outcome outcome;
  int64_t claim = 0;  // for the order row of a sale
};

// The rules of the shop, for a request alone and for each member of a batch. A cancellation always succeeds. A user who
// is at the limit is refused, even if the stock is gone too. A sale takes one of the user's claims.
// `has_enough` is asked about each item, by its index in the request.
template <class HasEnough>
Decision decide(const Request& request, Claims& claims, HasEnough has_enough) {
  if (!request.is_purchase()) return {traits_of(request.kind).success};
  if (claims.is_at_limit(request.user)) return {Outcome::refused};
  for (size_t item = 0; item < request.item_count; ++item) {
    if (!has_enough(item)) return {Outcome::sold_out};
  }
  return {Outcome::sold, claims.take(request.user)};
}

}  // namespace stockbench
