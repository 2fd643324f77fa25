#include "model/requests.h"

#include <algorithm>
#include <cmath>

namespace stockbench {
namespace {

int64_t count_requests(const Settings& settings) {
  if (settings.duration == 0s) return settings.requests;
  if (settings.rate == 0) return kMaxRequests;
  Arrivals arrivals(settings);
  int64_t count = 0;
  while (count < kMaxRequests && arrivals.next() < settings.duration) ++count;
  return std::max<int64_t>(count, 1);
}

}  // namespace

Requests::Requests(const Settings& settings) : settings_(settings), count_(count_requests(settings)) {
  double total = 0;
  for (int64_t rank = 1; settings.skew > 0 && rank <= settings.products; ++rank) {
    popularity_.push_back(total += std::pow(static_cast<double>(rank), -settings.skew));
  }
}

ProductId Requests::draw_product(Random& random) const {
  if (popularity_.empty()) return static_cast<ProductId>(1 + random.below(settings_.products));
  const auto drawn = std::ranges::lower_bound(popularity_, random.fraction() * popularity_.back());
  return static_cast<ProductId>(1 + (drawn - popularity_.begin()));
}

Request Requests::make(RequestId id) const {
  Random random(static_cast<uint64_t>(settings_.seed), id);
  Request request{.id = id, .user = id};
  if (settings_.users > 0 && settings_.users < count_) {
    request.user = static_cast<uint32_t>(1 + (id - 1) * settings_.users / count_);
  }
  request.wants_to_cancel = random.fraction() < settings_.cancel_share;
  request.stalls = random.fraction() < settings_.stall_share;

  while (request.item_count < settings_.items) {
    ProductId product = settings_.products == 1 ? 1 : draw_product(random);
    // Taking the next product ends where drawing again would not, under a steep skew.
    while (std::ranges::count(request.products(), product) > 0) {
      product = static_cast<ProductId>(product % settings_.products + 1);
    }
    request.items[request.item_count++] = product;
  }
  for (size_t placed = 1; placed < request.item_count; ++placed) {
    const auto end = request.items.begin() + placed;
    const auto place = settings_.item_order == ItemOrder::sorted
                           ? std::upper_bound(request.items.begin(), end, *end)
                           : request.items.begin() + random.below(static_cast<int64_t>(placed) + 1);
    std::rotate(place, end, end + 1);
  }
  return request;
}

Request Requests::make_cancellation(RequestId id, RequestId order) const {
  Request request = make(order);
  request.id = id;
  request.cancels = order;
  request.stalls = make(id).stalls;
  return request;
}

Arrivals::Arrivals(const Settings& settings) : random_(static_cast<uint64_t>(settings.seed), 0), rate_(settings.rate) {}

Nanos Arrivals::next() {
  seconds_ -= std::log(1 - random_.fraction()) / rate_;
  return Nanos(static_cast<int64_t>(seconds_ * 1e9));
}

}  // namespace stockbench
