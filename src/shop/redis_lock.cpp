#include "shop/redis_lock.h"

#include <algorithm>

namespace stockbench {
namespace {

using std::chrono::milliseconds;

// The spin lock is a string and Redisson's is a hash.
constexpr std::string_view kRenew = R"(
  local kind = redis.call('type', KEYS[1]).ok
  local mine = (kind == 'string' and redis.call('get', KEYS[1]) == ARGV[1])
            or (kind == 'hash' and redis.call('hexists', KEYS[1], ARGV[1]) == 1)
  if mine then redis.call('pexpire', KEYS[1], ARGV[2]) end)";

// Answers {1, token} or {0, the holder's remaining lease}.
constexpr RedisScript kAcquire{"acquire", R"(
  if redis.call('exists', KEYS[1]) == 1 and redis.call('hexists', KEYS[1], ARGV[1]) == 0 then
    return {0, redis.call('pttl', KEYS[1])}
  end
  redis.call('hset', KEYS[1], ARGV[1], 1)
  if ARGV[2] ~= '0' then redis.call('pexpire', KEYS[1], ARGV[2]) end
  return {1, KEYS[2] and redis.call('incr', KEYS[2]) or 0})"};

// With no owner given, it frees the lock whoever holds it, as Redisson's forceUnlock does.
constexpr RedisScript kRelease{"release and publish", R"(
  if ARGV[2] ~= '' and redis.call('hexists', KEYS[1], ARGV[2]) == 0 then return 0 end
  local freed = redis.call('del', KEYS[1])
  if freed == 1 then redis.call('publish', ARGV[1], 0) end
  return freed)"};

milliseconds lease_of(const Settings& settings) {
  if (settings.lease == kNoLease) return 0ms;
  return std::chrono::ceil<milliseconds>(settings.lease == kWatchdogLease ? settings.watchdog_timeout : settings.lease);
}

}  // namespace

Watchdog::Watchdog(const Instance& instance) {
  if (instance.shop().settings.lease != kWatchdogLease) return;
  thread_ = std::thread([this, &instance] { renew_until_closed(instance); });
}

Watchdog::~Watchdog() {
  closing_.raise();
  if (thread_.joinable()) thread_.join();
}

void Watchdog::watch(const std::string& key, const std::string& owner) {
  const std::lock_guard lock(mutex_);
  owners_[key] = owner;
}

void Watchdog::forget(const std::string& key, const std::string& owner) {
  const std::lock_guard lock(mutex_);
  if (const auto found = owners_.find(key); found != owners_.end() && found->second == owner) owners_.erase(found);
}

void Watchdog::renew_until_closed(const Instance& instance) {
  const Shop& shop = instance.shop();
  const milliseconds lease = lease_of(shop.settings);
  std::optional<RedisConnection> connection;
  while (!closing_.wait(Clock::now() + lease / 3)) {
    std::unique_lock lock(mutex_);
    const std::map<std::string, std::string> held = owners_;
    lock.unlock();
    try {
      if (!connection || connection->broken()) connection.emplace(shop.redis);
      for (const auto& [key, owner] : held) {
        connection->run({"EVAL", std::string(kRenew), "1", key, owner, std::to_string(lease.count())});
      }
    } catch (const StoreError& error) {
      // A lost connection is opened again next time. A refusal would look like a watchdog that does not work.
      if (error.kind() != StoreError::Kind::connection) instance.history().control().fail(error);
    }
  }
}

std::string RedisLock::owner() const { return fmt::format("request-{}", buyer().request().id); }

void RedisLock::announce_wait(size_t item, ProductId wanted) const {
  for (size_t held = 0; held < item; ++held) buyer().instance().history().lock_wait(product(held)) = wanted;
}

// Redis does not detect deadlocks. Each waiter announces what it waits for, so the last to join a cycle sees it.
bool RedisLock::closes_cycle(size_t item) const {
  const auto held = buyer().request().products().first(item);
  ProductId awaited = product(item);
  for (int64_t hops = 0; !held.empty() && awaited != 0 && hops < buyer().settings().threads; ++hops) {
    awaited = buyer().instance().history().lock_wait(awaited);
    if (std::ranges::count(held, awaited) > 0) return true;
  }
  return false;
}

bool RedisLock::lock(size_t item) {
  const Settings& settings = buyer().settings();
  announce_wait(item, product(item));
  if (closes_cycle(item)) buyer().record().set(Flag::closed_lock_cycle);
  const bool taken = take(item, lease_of(settings), buyer().steps().now() + settings.lock_wait);
  announce_wait(item, 0);
  if (!taken) return false;
  buyer().instance().history().lock_wait(product(item)) = 0;  // a killed holder may have left its wait here
  taken_[item] = Clock::now();
  if (settings.lease == kWatchdogLease) watchdog_.watch(key(item), owner());
  return true;
}

void RedisLock::unlock(size_t item) {
  const Settings& settings = buyer().settings();
  if (settings.lease == kWatchdogLease) watchdog_.forget(key(item), owner());
  const Time before = Clock::now();
  const bool freed = give_up(item);
  const milliseconds lease = lease_of(settings);
  Record& record = buyer().record();
  if (!freed) {
    record.set(lease > 0ms && Clock::now() - taken_[item] >= lease ? Flag::lease_ran_out : Flag::lock_lost);
  } else if (settings.lease > 0s && before - taken_[item] > lease + 1ms) {  // its own key was gone, so that was not it
    record.set(Flag::lease_ran_out);
    record.set(Flag::freed_anothers_lock);
  }
}

std::optional<milliseconds> PubSubLock::try_once(size_t item, milliseconds lease, bool shared) {
  RedisCommand keys = {key(item)};
  if (fenced_) keys.push_back(buyer().shop().key("token", product(item)));
  const RedisReply reply = buyer().eval(kAcquire, keys, {owner(), std::to_string(lease.count())}, Phase::lock, shared);
  if (reply.elements.at(0).integer == 0) return milliseconds(reply.elements.at(1).integer);
  tokens_[item] = reply.elements.at(1).integer;
  return std::nullopt;
}

bool PubSubLock::take(size_t item, milliseconds lease, Time deadline) {
  StepContext& steps = buyer().steps();
  if (!try_once(item, lease)) return true;
  if (steps.now() >= deadline) return false;
  Subscriber::Membership membership(subscriber_, steps, channel(item));
  // The second try only covers a release between the first and the subscription, so a search need not branch on it.
  for (auto holders_lease = try_once(item, lease, false); holders_lease; holders_lease = try_once(item, lease)) {
    const Nanos timeout = deadline - steps.now();
    // An expiry publishes nothing, so the lease bounds the sleep.
    membership.wait_for_message(*holders_lease < 0ms ? timeout : std::min<Nanos>(timeout, *holders_lease + 1ms));
    if (steps.now() >= deadline) return false;
  }
  return true;
}

bool PubSubLock::give_up(size_t item) {
  const std::string only = buyer().settings().owner_check ? owner() : "";
  return buyer().eval(kRelease, {key(item)}, {channel(item), only}, Phase::lock).integer == 1;
}

}  // namespace stockbench
