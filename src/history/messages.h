#pragma once

#include <atomic>
#include <string>

#include "base/errors.h"
#include "history/shared_memory.h"

namespace stockbench {

// Keeps the first message that any thread of any instance leaves.
class FirstMessage {
 public:
  void leave(std::string_view text, ExitStatus status = ExitStatus::ok) {
    if (taken_.exchange(true)) return;
    text_.assign(text);
    status_ = status;
    written_ = true;
  }

  bool present() const { return written_; }
  std::string text() const { return present() ? std::string(text_.view()) : ""; }
  ExitStatus status() const { return status_; }

 private:
  std::atomic<bool> taken_{false};
  std::atomic<bool> written_{false};
  ExitStatus status_{};
  FixedText<1024> text_;
};

// What the instances have to tell their parent.
class Messages {
 public:
  FirstMessage remark;  // goes into the evidence
  FirstMessage doubt;   // makes a run that went wrong inconclusive

  // Ends the run and the command with this error.
  void fail(const std::exception& error) {
    const auto* known = dynamic_cast<const Error*>(&error);
    fatal_.leave(error.what(), known != nullptr ? known->status() : ExitStatus::environment);
  }

  void throw_if_failed() const {
    if (fatal_.present()) throw Error(fatal_.status(), fatal_.text());
  }

 private:
  FirstMessage fatal_;
};

}  // namespace stockbench
