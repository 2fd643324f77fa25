#pragma once

#include <span>

#include "shop/instance.h"

namespace stockbench {

struct RedisScript {
  std::string_view name;  // stands for the source where steps are shown
  std::string_view source;
};

// One buyer thread's hands: everything that a strategy does to a server goes through here, and so through the steps.
// Failures throw StoreError.
class Buyer {
 public:
  Buyer(Instance& instance, size_t thread);

  Instance& instance() const { return instance_; }
  const Shop& shop() const { return instance_.shop(); }
  const Settings& settings() const { return shop().settings; }
  const Request& request() const { return request_; }
  Record& record() const { return instance_.history().record(request_.id); }
  StepContext& steps() { return steps_; }

  // For the runner.
  void take_on(const Request& request);
  void start_attempt();

  // A transaction holds a pooled connection from BEGIN to its end.
  void begin();
  void commit();
  void rollback() noexcept;
  // Rolls back and begins again on the same connection, which others may be waiting for.
  void restart_transaction();
  bool in_transaction() const { return connection_ != nullptr; }
  // From now on every statement goes on one connection, in or out of a transaction, as a named lock needs.
  void keep_session();
  // Gives that connection back, and returns how many named locks it had to release first.
  int64_t leave_session() noexcept;
  // The transaction decides for these requests instead, until it ends.
  void commit_for(std::span<const RequestId> requests) { represented_ = requests; }

  // Outside a transaction, each of these borrows a connection and commits by itself.
  SqlResult query(const std::string& statement);
  SqlResult query_locking(const std::string& statement);
  // The attempt's first write is where `work` and `stall` are spent.
  SqlResult write(const std::string& statement);
  // The same. Returns the rows matched.
  int64_t execute(const std::string& statement) { return write(statement).matched; }
  // Never sees an uncommitted write, whatever the isolation setting. Only outside a transaction.
  SqlResult query_committed(const std::string& statement);
  // One statement that is no part of the purchase's own writes, on the given connection.
  SqlResult send(MysqlConnection& connection, const std::string& statement, Phase phase, bool shared = true);
  // A lease on a connection from either pool.
  MysqlPool::Lease borrow(MysqlPool& pool);
  // Results carry column names from now on.
  void describe_results() { described_ = true; }

  RedisReply redis(const RedisCommand& command, Phase phase);
  RedisReply eval(const RedisScript& script, const RedisCommand& keys, const RedisCommand& arguments, Phase phase,
                  bool shared = true);

  // `text` stands for the command where steps are shown.
  RedisReply send_redis(const RedisCommand& command, std::string_view text, Phase phase, bool shared);

  // For an unlock or a refund, which cannot change the request's answer. False if it failed. A lost connection is part
  // of the race. Any other error, such as a missing right, ends the command: the strategy would be blamed for it.
  bool try_to_clean_up(const std::function<void()>& action) noexcept;

  // Spends `work`, and the request's `stall`, unless this attempt already has.
  void work();
  // The backoff, with its jitter.
  Nanos next_backoff();
  // Notes that the attempt now holds a lock: `held_local_lock` or `held_server_lock`.
  void took_lock(Flag kind);
  bool holds_lock() const { return record().has(Flag::held_local_lock) || record().has(Flag::held_server_lock); }

 private:
  SqlResult run(const std::string& statement, Phase phase);
  void mark_commit(bool sent) const;
  void offer_to_fault();
  void end_transaction();

  Instance& instance_;
  StepContext steps_;
  Request request_;
  Random jitter_;
  MysqlPool::Lease connection_;
  MysqlPool::Lease kept_;  // between transactions
  bool keeps_session_ = false;

  std::optional<std::span<const RequestId>> represented_;
  bool described_ = false;
  bool stalled_ = false;
  struct {
    bool worked, has_read, has_snapshot, offered_to_fault;
  } attempt_{};
};

// Rolls back unless it was committed.
class Transaction {
 public:
  explicit Transaction(Buyer& buyer) : buyer_(buyer) { buyer.begin(); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { buyer_.rollback(); }

  void commit() { buyer_.commit(); }

 private:
  Buyer& buyer_;
};

}  // namespace stockbench
