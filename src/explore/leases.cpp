#include "explore/leases.h"

namespace stockbench {
namespace {

// Answers 1 if the key is a lease.
constexpr const char* kExtendLease =
    "local ttl = redis.call('pttl', KEYS[1]) "
    "return ttl > 0 and ttl <= 3600000 and redis.call('pexpire', KEYS[1], 3600000) or 0";

}  // namespace

void Leases::track(size_t buyer, const std::vector<std::string>& command) {
  if (run_.settings.lease == kWatchdogLease) return;  // it would keep renewing them
  for (const std::string& key : command) {
    if (!key.starts_with(run_.name_prefix)) continue;
    if (servers_.redis().admin().run({"EVAL", kExtendLease, "1", key}).integer == 1) {
      holders_.emplace(key, buyer);  // a buyer who failed to take a held lock does not become its holder
    } else {
      holders_.erase(key);
    }
  }
}

std::vector<std::string> Leases::expirable() const {
  std::vector<std::string> keys;
  if (one_has_expired_) return keys;
  for (const auto& [key, holder] : holders_) keys.push_back(key);
  return keys;
}

size_t Leases::expire(const std::string& key) {
  const size_t holder = holders_.at(key);
  holders_.erase(key);
  servers_.redis().admin().run({"DEL", key});
  one_has_expired_ = true;
  return holder;
}

}  // namespace stockbench
