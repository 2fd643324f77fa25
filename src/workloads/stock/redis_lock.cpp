#include "workloads/stock/redis_lock.h"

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

}  // namespace

milliseconds lease_of(const Settings& settings) {
  if (settings.lease == kNoLease) return 0ms;
  return std::chrono::ceil<milliseconds>(settings.lease == kWatchdogLease ? settings.watchdog_timeout : settings.lease);
}

Watchdog::Watchdog(const Instance& instance) {
  if (instance.settings().lease != kWatchdogLease) return;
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

std::map<std::string, std::string> Watchdog::held_locks() {
  const std::lock_guard lock(mutex_);
  return owners_;
}

void Watchdog::renew_until_closed(const Instance& instance) {
  const milliseconds lease = lease_of(instance.settings());
  Counters counters;
  StepContext steps(instance.history(), counters, instance.interceptor());
  std::optional<RedisConnection> connection;
  while (!closing_.wait(Clock::now() + lease / 3)) {
    try {
      if (!connection || connection->broken()) connection.emplace(instance.run().redis);
      for (const auto& [key, owner] : held_locks()) {
        const ActiveStep step(steps, {Step::Kind::renewal, Phase::lock, "renew the lease", Step::Order::irrelevant,
                                      Step::Listing::routine});
        connection->run({"EVAL", std::string(kRenew), "1", key, owner, std::to_string(lease.count())});
      }
    } catch (const StoreError& error) {
      // A lost connection is opened again next time. A refusal would look like a watchdog that does not work.
      if (error.kind() != StoreError::Kind::connection) instance.history().messages->fail(error);
    }
  }
}

std::string RedisLock::owner() const { return fmt::format("request-{}", buyer().request().id); }

bool RedisLock::lock(size_t item) {
  const Settings& settings = buyer().settings();
  LockWaits& waits = buyer().history().lock_waits;
  const std::span<const ProductId> products = buyer().request().products();
  const std::span<const ProductId> held = products.first(item);
  waits.announce(held, product(item));
  if (waits.is_cycle(held, product(item), settings.threads)) buyer().record().set(Flag::closed_lock_cycle);
  const bool taken = take(item, lease_of(settings), buyer().steps().now() + settings.lock_wait);
  waits.withdraw(held);
  if (!taken) return false;
  waits.withdraw(products.subspan(item, 1));  // a killed holder may have left its wait there
  taken_[item] = Clock::now();
  if (settings.lease == kWatchdogLease) watchdog_.watch(key(item), owner());
  return true;
}

void RedisLock::unlock(size_t item) {
  const Settings& settings = buyer().settings();
  if (settings.lease == kWatchdogLease) watchdog_.forget(key(item), owner());
  const Time before = Clock::now();
  const bool freed = release_key(item);
  const milliseconds lease = lease_of(settings);
  Record& record = buyer().record();
  if (!freed) {
    const bool lease_is_over = lease > 0ms && Clock::now() - taken_[item] >= lease;
    record.set(lease_is_over ? Flag::lease_ran_out : Flag::lock_lost);
    return;
  }
  // If its own key had expired before the release, the key that it deleted was another holder's.
  const bool had_expired = settings.lease > 0s && before - taken_[item] > lease + 1ms;
  if (had_expired) {
    record.set(Flag::lease_ran_out);
    record.set(Flag::freed_anothers_lock);
  }
}

std::optional<milliseconds> PubSubLock::try_once(size_t item, milliseconds lease, Step::Order order) {
  RedisCommand keys = {key(item)};
  if (fencing_ == Fencing::on) keys.push_back(buyer().run().key("token", product(item)));
  const RedisReply reply =
      buyer().redis().eval(kAcquire, keys, {owner(), std::to_string(lease.count())}, Phase::lock, order);
  if (reply.elements.at(0).integer == 0) return milliseconds(reply.elements.at(1).integer);
  tokens_[item] = reply.elements.at(1).integer;
  return std::nullopt;
}

bool PubSubLock::take(size_t item, milliseconds lease, Time deadline) {
  StepContext& steps = buyer().steps();
  if (!try_once(item, lease, Step::Order::matters)) return true;
  if (steps.now() >= deadline) return false;
  Subscriber::Membership membership(subscriber_, steps, channel(item));
  // The second try only covers a release between the first and the subscription, so a search need not branch on it.
  std::optional<milliseconds> holders_lease = try_once(item, lease, Step::Order::irrelevant);
  while (holders_lease) {
    const Nanos time_left = deadline - steps.now();
    // An expiry publishes nothing, so the lease bounds the sleep.
    membership.wait_for_message(*holders_lease < 0ms ? time_left : std::min<Nanos>(time_left, *holders_lease + 1ms));
    if (steps.now() >= deadline) return false;
    holders_lease = try_once(item, lease, Step::Order::matters);
  }
  return true;
}

bool PubSubLock::release_key(size_t item) {
  const std::string only = buyer().settings().owner_check ? owner() : "";
  return buyer().redis().eval(kRelease, {key(item)}, {channel(item), only}, Phase::lock).integer == 1;
}

}  // namespace stockbench
