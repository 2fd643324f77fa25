#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/random.h"
#include "model/settings.h"

namespace stockbench {

using RequestId = uint32_t;  // from 1; also the id of its order row
using ProductId = uint32_t;  // from 1

struct Request {
  RequestId id = 0;
  uint32_t user = 0;
  RequestId cancels = 0;  // the order that it cancels; user and products are then that order's
  uint8_t item_count = 0;
  bool wants_to_cancel = false;
  bool stalls = false;
  std::array<ProductId, kMaxItems> items{};

  std::span<const ProductId> products() const { return {items.data(), item_count}; }
};

// What each request asks for: a pure function of the settings and its id.
class Requests {
 public:
  explicit Requests(const Settings& settings);

  // Exact, but for a closed loop that runs for a duration, where it is the most that there can be.
  int64_t count() const { return count_; }
  Request make(RequestId id) const;
  Request make_cancellation(RequestId id, RequestId order) const;

 private:
  ProductId draw_product(Random& random) const;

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
  Random random_;
  double rate_;
  double seconds_ = 0;
};

}  // namespace stockbench
