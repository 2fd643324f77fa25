#pragma once

#include "history/request_log.h"

namespace stockbench {

// The sales that a later request can act on, the latest on top. It is linked through the sales' records, and takes no
// lock, so that a killed instance cannot leave it locked.
class ParentStack {
 public:
  explicit ParentStack(RequestLog& log) : log_(log) {}

  void push(RequestId sale) {
    RequestId top = *top_;
    do {
      log_[sale].link = top;
    } while (!top_->compare_exchange_weak(top, sale));
  }

  // Zero if there is none. No sale is pushed twice, so a link that was read cannot have changed.
  RequestId pop() {
    RequestId top = *top_;
    while (top != 0) {
      if (top_->compare_exchange_weak(top, log_[top].link)) break;
    }
    return top;
  }

 private:
  RequestLog& log_;
  Shared<std::atomic<RequestId>> top_;
};

}  // namespace stockbench
