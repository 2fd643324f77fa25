#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "model/settings.h"
#include "store/store_error.h"

namespace stockbench {

// What a service has asked a server to do.
struct Call {
  enum class Kind {
    statement,  // SQL, or a Redis command
    queued,     // a Redis command after MULTI; it runs as a part of EXEC
    other,      // it touches no data: a ping, a login, the preparing of a statement
  };

  Kind kind = Kind::other;
  std::string text = {};                // a prepared statement has its values in place
  std::vector<std::string> words = {};  // of a Redis command
  bool in_transaction = false;
  bool autocommit = true;
  std::optional<Isolation> isolation = {};  // if the service has set it

  Server server = Server::mysql;
  int64_t session = 0;        // the proxy's number for the connection
  int64_t connection_id = 0;  // MySQL's
};

struct Answer {
  struct Cell {
    std::string column;
    std::string value;  // as an SQL literal
  };

  std::string error = {};                           // empty if it succeeded
  std::optional<StoreError::Kind> error_kind = {};  // of MySQL
  bool is_lost = false;                             // the connection ended first
  bool in_transaction = false;
  bool autocommit = true;
  bool has_result_set = false;
  int64_t rows = 0;  // returned or affected

  // These are filled in only for an observer that wants them.
  std::vector<Cell> first_row = {};
  std::string text = {};  // of Redis
  size_t digest = 0;      // of the rows or the text
};

// Lets another thread end a session's wait.
class Waker {
 public:
  // On the session's thread.
  Waker();
  Waker(const Waker&) = delete;
  Waker& operator=(const Waker&) = delete;
  ~Waker();

  void wake() const;
  void reset() const;
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  std::thread::id owner_ = std::this_thread::get_id();
};

// A call and its answer. The proxy holds each of the two until the observer gives it a time to go on.
class Exchange {
 public:
  Exchange(Call made, Time arrival, std::shared_ptr<const Waker> waker)
      : call(std::move(made)), arrived(arrival), waker_(std::move(waker)) {}

  // From any thread. A connection keeps its order, so what is held also holds all that follows it there.
  void send_at(Time time);
  void reply_at(Time time);
  void send() { send_at(Time()); }
  void reply() { reply_at(Time()); }
  Time send_time() const { return send_time_; }
  Time reply_time() const { return reply_time_; }
  bool reply_was_delayed() const { return reply_time() != Time(); }

  const Call call;
  const Time arrived;
  // These are complete once the observer has been told of the answer.
  Time sent;
  Answer answer;

 private:
  std::shared_ptr<const Waker> waker_;
  std::atomic<Time> send_time_{kNever};
  std::atomic<Time> reply_time_{kNever};
};

using ExchangeRef = std::shared_ptr<Exchange>;

// Its calls come from the threads of all connections, and must not block.
class TrafficObserver {
 public:
  virtual ~TrafficObserver() = default;
  virtual bool wants_values() const { return false; }
  // It must let the call be sent, now or later.
  virtual void arrived(const ExchangeRef& exchange) = 0;
  // It must let the answer go back, now or later. A call whose connection ends is answered too, even if it was held.
  virtual void answered(const ExchangeRef& exchange) = 0;
  // The answer has left the proxy.
  virtual void returned(const Exchange& /*exchange*/) {}
  // It must let go of all that it holds, and hold nothing more. It is still told of the calls that it has seen arrive.
  virtual void stop() = 0;
};

}  // namespace stockbench
