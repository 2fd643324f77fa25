#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <new>
#include <span>
#include <type_traits>

#include "base/assert.h"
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

  T& operator[](size_t index) {
    STOCKBENCH_ASSERT(index < count_);
    return data_[index];
  }
  const T& operator[](size_t index) const {
    STOCKBENCH_ASSERT(index < count_);
    return data_[index];
  }
  size_t size() const { return count_; }
  // No more than there are.
  std::span<const T> first(size_t count) const { return {data_, std::min(count, count_)}; }

 private:
  size_t bytes() const { return std::max<size_t>(count_, 1) * sizeof(T); }

  size_t count_;
  T* data_ = nullptr;
};

// One object in such memory. It must own nothing on the heap, which the processes do not share.
template <class T>
class Shared {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  Shared() { new (&memory_[0]) T(); }

  T* operator->() { return &memory_[0]; }
  const T* operator->() const { return &memory_[0]; }
  T& operator*() { return memory_[0]; }
  const T& operator*() const { return memory_[0]; }

 private:
  SharedArray<T> memory_{1};
};

// Text of a fixed size. Longer text is cut.
template <size_t Size>
class FixedText {
 public:
  void assign(std::string_view text) {
    const size_t length = text.copy(letters_.data(), Size - 1);
    letters_[length] = '\0';
  }
  std::string_view view() const { return letters_.data(); }

 private:
  std::array<char, Size> letters_{};
};

}  // namespace stockbench
