#pragma once

#include <string>

#include "base/clock.h"

namespace stockbench {

// One line on standard error that is drawn over and over, if that is a terminal.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  bool visible() const { return terminal_; }
  void show(const std::string& text);
  // Whichever object drew it: the terminal has one such line.
  static void clear();

 private:
  bool terminal_;
  static inline bool drawn_ = false;
};

// On a terminal, the count of schedules; elsewhere, a log line every few seconds.
class SearchProgress {
 public:
  void note_run(bool is_counted);

 private:
  StatusLine line_;
  int64_t schedules_ = 0;
  Time last_shown_ = Clock::now();
};

// On a terminal, a bar with the time left; elsewhere, a log line for each finished run.
class Progress {
 public:
  explicit Progress(int64_t runs) : runs_(runs) {}

  void show(const std::string& label, double share_of_run);
  void finish_run(const std::string& label, std::string_view verdict);

 private:
  std::string time_left(double runs_done) const;

  int64_t runs_;
  int64_t done_ = 0;
  StatusLine line_;
  Time start_ = Clock::now();
};

}  // namespace stockbench
