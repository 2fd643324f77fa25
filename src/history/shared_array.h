#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <span>

#include "base/errors.h"

namespace stockbench {

// Zeroed memory that forked instances share with their parent. Pages cost nothing until they are touched.
template <class T>
class SharedArray {
 public:
  explicit SharedArray(size_t count) : count_(count) {
    void* memory = mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
      throw EnvironmentError("cannot reserve {} MiB for the history; raise `ulimit -v`, or ask for fewer requests",
                             bytes() >> 20);
    }
    data_ = static_cast<T*>(memory);
  }
  SharedArray(const SharedArray&) = delete;
  SharedArray& operator=(const SharedArray&) = delete;
  ~SharedArray() { munmap(data_, bytes()); }

  T& operator[](size_t index) const { return data_[index]; }
  size_t size() const { return count_; }
  std::span<T> first(size_t count) const { return {data_, std::min(count, count_)}; }

 private:
  size_t bytes() const { return std::max<size_t>(count_, 1) * sizeof(T); }

  size_t count_;
  T* data_ = nullptr;
};

}  // namespace stockbench
