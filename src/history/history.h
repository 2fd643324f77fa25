#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "base/errors.h"
#include "base/event.h"
#include "history/counters.h"
#include "history/record.h"
#include "history/shared_array.h"

namespace stockbench {

// Text of a fixed size, for shared memory.
template <size_t Size>
struct FixedText {
  std::array<char, Size> letters{};

  void assign(std::string_view text) { letters[text.copy(letters.data(), Size - 1)] = '\0'; }
  std::string_view view() const { return letters.data(); }
};

// The result of the step in which a deadlock's victim was chosen.
inline constexpr std::string_view kDeadlockVictim = "deadlock: rolled back";

struct TracedStep {
  Nanos start{};
  Nanos end{};
  RequestId request = 0;  // written last, so zero in an entry that a killed instance left half done
  FixedText<60> result;
  FixedText<176> text;
};

// The first message left by any thread of any instance.
class FirstMessage {
 public:
  void leave(std::string_view text, ExitStatus status = ExitStatus::ok);
  bool present() const { return written_; }
  std::string text() const { return present() ? std::string(text_.view()) : ""; }
  ExitStatus status() const { return status_; }

 private:
  std::atomic<bool> taken_{false};
  std::atomic<bool> written_{false};
  ExitStatus status_{};
  FixedText<1024> text_;
};

// How the instances and their parent keep in step.
struct Control {
  Event attention{Event::Reach::processes};  // wakes the parent
  Event go{Event::Reach::processes};
  Event dismissed{Event::Reach::processes};
  std::atomic<int64_t> instances_ready{0};
  std::atomic<uint64_t> instances_done{0};  // a bit each
  Time start;

  // The fault strikes in the first critical section after any one of these has been reached.
  int64_t fault_at_sale = 0;
  int64_t fault_at_answer = 0;
  Nanos fault_after{};
  std::atomic<int64_t> sales{0};  // counted only if there is a fault
  std::atomic<bool> fault_claimed{false};
  size_t fault_instance = 0;
  Event fault_due{Event::Reach::processes};
  Event fault_struck{Event::Reach::processes};
  Time fault_end;  // set before fault_struck is raised

  FirstMessage fatal;   // ends the run and the command
  FirstMessage remark;  // goes into the evidence
  FirstMessage doubt;   // makes the run inconclusive

  alignas(64) std::atomic<int64_t> issued{0};
  std::atomic<int64_t> answered{0};
  std::atomic<RequestId> latest_order{0};
  alignas(64) std::atomic<size_t> traced{0};
  std::atomic<size_t> connections{0};

  // Ends the run and the command with this error.
  void fail(const std::exception& error);
};

// Everything that a run records, in memory that outlives a killed instance.
class History {
 public:
  History(const Settings& settings, int64_t capacity);

  Control& control() const { return control_[0]; }
  Nanos elapsed() const { return Clock::now() - control().start; }
  Record& record(RequestId id) const { return records_[id - 1]; }
  int32_t& read(RequestId id, size_t item) const { return reads_[(id - 1) * items_ + item]; }
  Counters& counters(size_t thread) const { return counters_[thread]; }
  Counters totals() const;
  HistoryView view(int64_t count, bool cut_short) const;

  void offer_for_cancelling(RequestId order) const;
  // Zero if there is none. No order is handed out twice.
  RequestId take_order_to_cancel() const;

  bool trace_has_room() const { return control().traced.load(std::memory_order_relaxed) < trace_.size(); }
  void trace(RequestId request, Time start, Time end, std::string_view text, std::string_view result) const;
  std::span<const TracedStep> traced_steps() const { return trace_.first(control().traced); }

  void add_connection(int64_t id) const;
  std::vector<int64_t> connection_ids() const;

  // The product whose lock the holder of this product's lock is waiting for; zero for none.
  std::atomic<ProductId>& lock_wait(ProductId held) const { return lock_waits_[held]; }

 private:
  size_t items_;
  SharedArray<Control> control_;
  SharedArray<Record> records_;
  SharedArray<int32_t> reads_;
  SharedArray<Counters> counters_;
  SharedArray<TracedStep> trace_;
  SharedArray<int64_t> connections_;
  SharedArray<std::atomic<ProductId>> lock_waits_;
};

}  // namespace stockbench
