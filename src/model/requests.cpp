#include "model/requests.h"

#include <algorithm>
#include <cmath>

#include "base/assert.h"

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

int64_t Requests::possible_sales() const {
  const int64_t by_stock = settings_.stock * settings_.products / (settings_.quantity * settings_.items);
  const int64_t sales = std::min(count_, by_stock);
  const bool users_are_limited = settings_.per_user > 0 && settings_.users > 0;
  return users_are_limited ? std::min(sales, settings_.users * settings_.per_user) : sales;
}

UserId Requests::user_of(RequestId id) const {
  const bool users_ask_again = settings_.users > 0 && settings_.users < count_;
  return users_ask_again ? static_cast<UserId>(1 + (id - 1) * settings_.users / count_) : id;
}

// It uses the first draw of the request's random stream.
RequestKind Requests::planned_kind(RequestId id) const {
  const bool cancels = Random(static_cast<uint64_t>(settings_.seed), id).fraction() < settings_.cancel_share;
  return cancels ? RequestKind::cancellation : RequestKind::purchase;
}

// It has a random stream of its own, so that resends do not change what the requests ask for.
Resend Requests::planned_resend(RequestId id) const {
  constexpr uint64_t kFirstStream = uint64_t{1} << 48;
  Random random(static_cast<uint64_t>(settings_.seed), kFirstStream + id);
  if (random.fraction() >= settings_.resend_share) return Resend::never;
  return random.below(2) == 0 ? Resend::at_once : Resend::after_answer;
}

Request Requests::make_purchase(RequestId id) const {
  Random random(static_cast<uint64_t>(settings_.seed), id);
  random.next();  // the draw for the kind
  Request request{.id = id, .user = user_of(id)};
  request.stalls = random.fraction() < settings_.stall_share;
  draw_items(random, request);
  return request;
}

void Requests::draw_items(Random& random, Request& request) const {
  while (request.item_count < settings_.items) {
    ProductId product = settings_.products == 1 ? 1 : draw_product(random);
    // Taking the next product ends where drawing again would not, under a steep skew.
    while (std::ranges::contains(request.products(), product)) {
      product = static_cast<ProductId>(product % settings_.products + 1);
    }
    request.items[request.item_count++] = product;
  }
  // Each item in turn moves to its place among those before it: the sorted place, or a random one.
  for (size_t placed = 1; placed < request.item_count; ++placed) {
    const auto end = request.items.begin() + placed;
    const auto place = settings_.item_order == ItemOrder::sorted
                           ? std::upper_bound(request.items.begin(), end, *end)
                           : request.items.begin() + random.below(static_cast<int64_t>(placed) + 1);
    std::rotate(place, end, end + 1);
  }
}

Request Requests::make(RequestId id, RequestKind kind, RequestId parent) const {
  STOCKBENCH_ASSERT(traits_of(kind).has_parent == (parent != 0));
  Request request = make_purchase(id);
  request.kind = kind;
  if (parent == 0) return request;
  const Request sale = make_purchase(parent);
  request.parent = parent;
  request.user = sale.user;
  request.items = sale.items;
  return request;
}

Arrivals::Arrivals(const Settings& settings) : settings_(settings), random_(static_cast<uint64_t>(settings.seed), 0) {}

// A Poisson process of rate 1, with its time stretched to the wanted rate.
Nanos Arrivals::next() {
  position_ -= std::log(1 - random_.fraction());
  return Nanos(static_cast<int64_t>(settings_.seconds_for_arrivals(position_) * 1e9));
}

}  // namespace stockbench
