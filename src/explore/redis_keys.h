#pragma once

#include <map>

#include "explore/footprint.h"
#include "servers/servers.h"
#include "workload/run_context.h"

namespace stockbench {

// The run's Redis keys during the search. It sends the buyers' commands, sees what each one changed, and keeps every
// expiry on the virtual clock: on the server a key has its expiry only for the moment in which such a command runs.
class RedisKeys {
 public:
  struct Exchange {
    RedisReply reply;
    Footprint footprint = {};
    std::vector<std::string> read = {};
    std::vector<std::string> changed = {};
    bool touched_lease = false;
    bool told_the_time = false;
  };
  // A key that has an expiry.
  struct Lease {
    std::string key;
    Nanos end;
    std::optional<size_t> holder;  // the buyer who set the expiry; nothing if the set-up did
  };
  // The virtual clock.
  struct Now {
    Nanos elapsed;
    std::chrono::microseconds since_1970;
  };

  // Saves the keys as the set-up left them.
  RedisKeys(const RunContext& run, Servers& servers);
  void restore();

  // Whether it can matter how much time passed before this command.
  bool may_use_clock(const RedisCommand& command) const;
  // `text` is the command as the buyer wrote it.
  Exchange run(size_t buyer, RedisCommand command, std::string_view text, const Now& now);
  std::vector<Lease> leases() const;
  // Deletes the keys whose time is over, and returns them.
  std::vector<Lease> expire(Nanos now);

  // It waits on the server, as BLPOP does. `run` answers nil in place of waiting.
  static bool is_blocking(const RedisCommand& command);
  // Nothing if it waits for ever, or not at all.
  static std::optional<Nanos> blocking_timeout(const RedisCommand& command);
  // It gives an expiry as a date, which the server would compare with its own clock.
  static bool has_absolute_expiry(const RedisCommand& command);

 private:
  struct Key {
    std::string dump;  // empty if the key does not exist
    std::optional<Nanos> end = {};
    std::optional<size_t> holder = {};
  };

  std::set<std::string> keys_of(const RedisCommand& command) const;
  bool hides_its_keys(const RedisCommand& command) const;
  // Sends the commands with three more for each key, and takes in what those tell. Returns all the replies.
  std::vector<RedisReply> run_and_inspect(std::vector<RedisCommand> commands, const std::set<std::string>& keys,
                                          Nanos now, Exchange& exchange);

  const RunContext& run_;
  Servers& servers_;
  std::map<std::string, Key> opening_;
  std::map<std::string, Key> keys_;  // all that exist, and others that a command has named
};

}  // namespace stockbench
