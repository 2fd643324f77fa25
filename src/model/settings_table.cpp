#include <algorithm>
#include <type_traits>

#include "model/settings.h"

namespace stockbench {
namespace {

using Kind = Setting::Kind;
using Words = std::vector<Setting::Word>;

constexpr bool kOptIn = true;
constexpr double kMaxStock = 1e9;

double as_value(Nanos span) { return static_cast<double>(span.count()); }

template <class T>
Setting::Field at(T Settings::*member) {
  const auto get = [member](const Settings& settings) {
    if constexpr (std::is_same_v<T, Nanos>) {
      return as_value(settings.*member);
    } else {
      return static_cast<double>(settings.*member);
    }
  };
  const auto set = [member](Settings& settings, double value) {
    if constexpr (std::is_same_v<T, double>) {
      settings.*member = value;
    } else {
      settings.*member = static_cast<T>(static_cast<int64_t>(value));
    }
  };
  return {get, set};
}

Setting::Type whole(double least, double most, Words words = {}) {
  return {Kind::count, least, most, std::move(words)};
}
Setting::Type real(double least, double most, Words words = {}) { return {Kind::real, least, most, std::move(words)}; }
Setting::Type lasting(Nanos least, Nanos most, Words words = {}) {
  return {Kind::duration, as_value(least), as_value(most), std::move(words)};
}

// In the order of the matching enum.
Setting::Type one_of(std::initializer_list<const char*> names) {
  Setting::Type type{Kind::choice};
  for (const char* name : names) type.words.push_back({name, static_cast<double>(type.words.size())});
  return type;
}

double default_requests(const Settings& settings) {
  return settings.duration > 0s ? 0 : static_cast<double>(std::max<int64_t>(1000, settings.threads));
}

double default_stock(const Settings& settings) {
  const int64_t half = settings.requests * settings.quantity * settings.items / settings.products / 2;
  return std::min(static_cast<double>(std::max(half, settings.quantity)), kMaxStock);
}

double default_users(const Settings& settings) { return static_cast<double>(settings.requests); }

std::vector<Setting> make_table() {
  const Setting::Type toggle = one_of({"off", "on"});
  const Words none = {{"none", 0}};
  // clang-format off
  return {
      {"threads", at(&Settings::threads), whole(1, 100'000), "100", "concurrent buyers, over all instances"},
      {"instances", at(&Settings::instances), whole(1, 64), "1",
       "application processes, each with its own pool, mutex and subscription"},
      {"rate", at(&Settings::rate), real(0.01, 1e7, none), "none",
       "open loop: Poisson arrivals a second, timed from when each was due"},
      {"duration", at(&Settings::duration), lasting(1ms, 24h, none), "none", "run for a time instead of a count"},
      {"requests", at(&Settings::requests), whole(1, kMaxRequests), "1,000, or threads if more",
       "purchases attempted", false, default_requests},
      {"quantity", at(&Settings::quantity), whole(1, 1000), "1", "units per item"},
      {"products", at(&Settings::products), whole(1, 1e6), "1", "size of the catalogue"},
      {"skew", at(&Settings::skew), real(0, 10), "0", "Zipf exponent of the products' popularity; 0 is even"},
      {"items", at(&Settings::items), whole(1, kMaxItems), "1", "different products in each order"},
      {"item-order", at(&Settings::item_order), one_of({"sorted", "random"}), "sorted",
       "the order in which a buyer locks its items"},
      {"stock", at(&Settings::stock), whole(0, kMaxStock), "half of what the requests ask for",
       "opening units of each product", false, default_stock},
      {"users", at(&Settings::users), whole(1, kMaxRequests), "one per request",
       "distinct users; each one's requests are consecutive", false, default_users},
      {"per-user", at(&Settings::per_user), whole(1, 1000, none), "none",
       "orders that a user may hold, checked by counting them"},
      {"unique-key", at(&Settings::unique_key), toggle, "off",
       "a unique index on (user, claim number) behind the per-user check"},
      {"cancel-share", at(&Settings::cancel_share), real(0, 1), "0",
       "share of requests that cancel the latest order and restock; with none to cancel, they buy"},
      {"pool", at(&Settings::pool), whole(1, 20'000), "10", "MySQL connections per instance, first come first served"},
      {"pool-timeout", at(&Settings::pool_timeout), lasting(1ms, 24h), "30s", "longest wait for a connection"},
      {"orders", at(&Settings::orders), toggle, "on", "each sale inserts an order row"},
      {"foreign-key", at(&Settings::foreign_key), toggle, "off", "the order row references its first item's stock row"},
      {"first", at(&Settings::first), one_of({"insert", "update"}), "insert",
       "whether the order's insert or the stock's update reaches the server first", kOptIn},
      {"write", at(&Settings::write), one_of({"absolute", "relative"}), "absolute",
       "after a read, write `remain = 83` or `remain = remain - 1`", kOptIn},
      {"isolation", at(&Settings::isolation),
       one_of({"read-uncommitted", "read-committed", "repeatable-read", "serializable"}), "repeatable-read",
       "isolation level of the buyers' transactions"},
      {"early-read", at(&Settings::early_read), toggle, "off",
       "the transaction starts with a plain read, so its snapshot is older than any lock taken inside it"},
      {"precheck", at(&Settings::precheck), toggle, "off",
       "an unlocked read, outside the transaction, answers \"sold out\" early"},
      {"lock-scope", at(&Settings::lock_scope), one_of({"outside", "inside"}), "outside",
       "hold the lock around the transaction, or inside it and release it before COMMIT", kOptIn},
      {"lock-pool", at(&Settings::lock_pool), one_of({"separate", "shared"}), "separate",
       "the pool that gives a named lock its connection", kOptIn},
      {"lock-wait", at(&Settings::lock_wait), lasting(0s, 24h), "50s",
       "longest wait for a lock; MySQL's own locks round it up to whole seconds"},
      {"lease", at(&Settings::lease),
       lasting(1ms, 24h, {{"none", as_value(kNoLease)}, {"watchdog", as_value(kWatchdogLease)}}), "2s",
       "how long a Redis lock lives if it is not released", kOptIn},
      {"watchdog-timeout", at(&Settings::watchdog_timeout), lasting(3ms, 24h), "30s",
       "the lease under a watchdog, which renews it every third of this", kOptIn},
      {"owner-check", at(&Settings::owner_check), toggle, "on", "release a Redis lock only if it is still one's own",
       kOptIn},
      {"max-retries", at(&Settings::max_retries), whole(0, 1e9, {{"unlimited", kUnlimitedRetries}}), "0",
       "further attempts after a conflict, deadlock or lock timeout"},
      {"backoff", at(&Settings::backoff), lasting(0s, 1h), "50ms", "pause before a retry, and between polls of a lock"},
      {"jitter", at(&Settings::jitter), real(0, 1, {{"off", 0}, {"on", 1}}), "off",
       "share of the backoff by which each pause may be shorter or longer; on is 1"},
      {"slots", at(&Settings::slots), whole(1, 1024), "16", "rows that a product's stock is split over", kOptIn},
      {"rtt", at(&Settings::rtt), lasting(0s, 10s), "0", "latency added to every round trip"},
      {"work", at(&Settings::work), lasting(0s, 1h), "0", "time that each attempt spends before its first write"},
      {"stall", at(&Settings::stall), lasting(0s, 1h), "0", "a pause between the read and the write, once per request"},
      {"stall-share", at(&Settings::stall_share), real(0, 1), "0", "share of requests that stall"},
      {"fault", at(&Settings::fault),
       one_of({"none", "kill-instance", "pause-instance", "drop-connections", "restart-redis", "restart-mysql"}),
       "none", "strikes once, part-way, while a request is in its critical section"},
      {"seed", at(&Settings::seed), whole(0, 1e15), "1", "fixes the requests, their arrivals and the fault's moment"},
      {"timeout", at(&Settings::timeout), lasting(1ms, 48h), "10min", "the longest that one run may take"},
  };
  // clang-format on
}

}  // namespace

const std::vector<Setting>& settings_table() {
  static const std::vector<Setting> kTable = make_table();
  return kTable;
}

}  // namespace stockbench
