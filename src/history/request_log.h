#pragma once

#include "history/record.h"
#include "history/shared_memory.h"

namespace stockbench {

// A record for each request, and the stock that it read.
class RequestLog {
 public:
  RequestLog(size_t capacity, size_t items) : items_(items), records_(capacity), reads_(capacity * items) {}

  Record& operator[](RequestId id) { return records_[id - 1]; }
  const Record& operator[](RequestId id) const { return records_[id - 1]; }
  void set_read(RequestId id, size_t item, int32_t value) { reads_[(id - 1) * items_ + item] = value; }

  std::span<const Record> records(size_t count) const { return records_.first(count); }
  std::span<const int32_t> reads(size_t count) const { return reads_.first(count * items_); }

 private:
  size_t items_;
  SharedArray<Record> records_;
  SharedArray<int32_t> reads_;
};

}  // namespace stockbench
