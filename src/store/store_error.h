#pragma once

#include <string>

#include "base/errors.h"

namespace stockbench {

// A server's error, by what it means for the request. One that nothing handles ends the command.
class StoreError : public Error {
 public:
  enum class Kind {
    deadlock,
    lock_timeout,
    conflict,
    pool_timeout,
    connection,  // the session is gone, and with it the answer
    duplicate,   // a unique key refused the row; only the statement is undone
    rejected,    // another constraint did
    denied,      // a missing grant
    statement,   // the statement itself is wrong
    other,
  };

  StoreError(Kind kind, const std::string& message) : Error(ExitStatus::environment, message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace stockbench
