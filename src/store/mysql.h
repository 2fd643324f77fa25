#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "store/address.h"
#include "store/store_error.h"

namespace stockbench {

struct SqlResult {
  struct Column {
    std::string name;
    bool numeric;
  };

  int64_t matched = 0;  // rows that a write found, changed or not, as Connector/J counts them
  size_t width = 0;
  std::vector<std::optional<std::string>> cells;  // row after row
  std::vector<Column> columns;                    // only with ResultDetail::described

  size_t rows() const { return width == 0 ? 0 : cells.size() / width; }
  std::string text(size_t row = 0, size_t column = 0) const { return cells.at(row * width + column).value_or(""); }
  // NULL reads as 0. Throws StoreError if there is no such cell, or it is no whole number.
  int64_t number(size_t row = 0, size_t column = 0) const;
  std::string summary() const;
};

enum class ResultDetail {
  values,
  described,  // for users' statements: it also names the columns, and drains a stored procedure's further results
};

// One session, for one thread at a time. Every call throws StoreError.
class MysqlConnection {
 public:
  // With no `timeout`, a statement may block for ever.
  explicit MysqlConnection(const Address& address, std::optional<Nanos> timeout = std::nullopt);
  ~MysqlConnection();

  SqlResult run(const std::string& statement, ResultDetail detail = ResultDetail::values);
  // Nothing if the account lacks the privilege.
  std::optional<SqlResult> run_if_allowed(const std::string& statement);

  // The statements of the open transaction, from which a deadlock's cause is read. The strings are reused.
  void remember(const std::string& statement) {
    if (remembered_ == statements_.size()) statements_.emplace_back();
    statements_[remembered_] = statement;
    ++remembered_;
  }
  std::span<const std::string> remembered() const { return {statements_.data(), remembered_}; }
  void forget() { remembered_ = 0; }

  // Sets every session variable that a verdict depends on. A new connection has done this.
  void pin_session_variables();
  bool is_encrypted();
  // Releases the session's named locks, apart from its session mark, and returns their count.
  int64_t release_named_locks();
  // The error for a loss of this connection.
  StoreError lost(const std::string& message) const { return {{Server::mysql, opened_}, message}; }

  int64_t id() const { return id_; }
  bool broken() const { return broken_; }
  void discard() { broken_ = true; }

 private:
  struct Driver;
  std::unique_ptr<Driver> driver_;
  std::string where_;
  Time opened_ = Clock::now();
  std::string session_mark_;  // as an SQL literal
  std::vector<std::string> statements_;
  size_t remembered_ = 0;
  int64_t id_ = 0;
  bool broken_ = false;
};

// Each connection with an `owner_mark` holds a named lock, its session mark, which proves that the session is this
// command's own. The lock's name is this prefix and the connection's id.
std::string session_mark_prefix(const std::string& owner_mark);

// The client library's per-thread state, for the life of a thread that uses connections.
struct MysqlThread {
  MysqlThread();
  MysqlThread(const MysqlThread&) = delete;
  MysqlThread& operator=(const MysqlThread&) = delete;
  ~MysqlThread();
};

}  // namespace stockbench
