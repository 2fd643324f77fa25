#pragma once

#include <map>
#include <thread>

#include "workloads/stock/lock.h"
#include "workloads/stock/subscriber.h"

namespace stockbench {

// Zero for none.
std::chrono::milliseconds lease_of(const Settings& settings);

// Renews the leases of an instance's held locks, as Redisson does when no lease is given. It stops when its
// process does, so a crashed or paused holder still loses the lock.
class Watchdog {
 public:
  explicit Watchdog(const Instance& instance);
  ~Watchdog();

  void watch(const std::string& key, const std::string& owner);
  void forget(const std::string& key, const std::string& owner);

 private:
  void renew_until_closed(const Instance& instance);
  std::map<std::string, std::string> held_locks();

  std::mutex mutex_;
  std::map<std::string, std::string> owners_;
  Event closing_;
  std::thread thread_;
};

// What the Redis locks share: the key, the owner, the lease, and noticing that a lease ran out.
class RedisLock : public Lock {
 public:
  RedisLock(Buyer& buyer, Watchdog& watchdog) : Lock(buyer, Flag::held_server_lock), watchdog_(watchdog) {}

 protected:
  // Waits up to the deadline. `lease` is zero for none.
  virtual bool take(size_t item, std::chrono::milliseconds lease, Time deadline) = 0;
  // Whether it deleted a key.
  virtual bool release_key(size_t item) = 0;

  std::string key(size_t item) const { return buyer().run().key("lock", product(item)); }
  std::string owner() const;

 private:
  bool lock(size_t item) final;
  void unlock(size_t item) final;

  Watchdog& watchdog_;
  std::array<Time, kMaxItems> taken_{};
};

// Redisson's RLock: try; subscribe; try again; then sleep until a release is published or the lease must have ended.
class PubSubLock : public RedisLock {
 public:
  // One for each instance, as a RedissonClient is.
  struct InstanceState {
    explicit InstanceState(const Instance& instance) : watchdog(instance), subscriber(instance.run().redis) {}
    Watchdog watchdog;
    Subscriber subscriber;
  };

  // With fencing, each acquisition also draws a token that is higher than any before it.
  enum class Fencing { off, on };

  PubSubLock(Buyer& buyer, InstanceState& state, Fencing fencing = Fencing::off)
      : RedisLock(buyer, state.watchdog), subscriber_(state.subscriber), fencing_(fencing) {}

  int64_t token(size_t item) const { return tokens_[item]; }

 private:
  bool take(size_t item, std::chrono::milliseconds lease, Time deadline) override;
  bool release_key(size_t item) override;
  // Nothing if it now holds the lock; otherwise the holder's remaining lease, negative for none.
  std::optional<std::chrono::milliseconds> try_once(size_t item, std::chrono::milliseconds lease, Step::Order order);
  std::string channel(size_t item) const { return buyer().run().key("released", product(item)); }

  Subscriber& subscriber_;
  Fencing fencing_;
  std::array<int64_t, kMaxItems> tokens_{};
};

}  // namespace stockbench
