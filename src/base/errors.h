#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace stockbench {

enum class ExitStatus { ok = 0, finding = 1, bad_input = 2, environment = 3, cannot_judge = 4, interrupted = 130 };

// An error that ends the command with its message and the given status.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message) : std::runtime_error(message), status_(status) {}
  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

// The user can fix it by changing a flag or a file.
struct InputError : Error {
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : Error(ExitStatus::bad_input, fmt::format(format, std::forward<Args>(args)...)) {}
};

// A server, a disk or a limit of the machine failed.
struct EnvironmentError : Error {
  template <class... Args>
  explicit EnvironmentError(fmt::format_string<Args...> format, Args&&... args)
      : Error(ExitStatus::environment, fmt::format(format, std::forward<Args>(args)...)) {}
};

struct Interrupted : Error {
  Interrupted() : Error(ExitStatus::interrupted, "interrupted") {}
};

// For clean-up that has nobody to report to: a destructor, or the way out of another error.
template <class Action>
bool succeeds(Action&& action) noexcept {
  try {
    std::forward<Action>(action)();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

// Puts `context` before the message of an InputError.
template <class Action>
auto in_context(const std::string& context, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (context.empty()) throw;
    throw InputError("{}: {}", context, error.what());
  }
}

}  // namespace stockbench
