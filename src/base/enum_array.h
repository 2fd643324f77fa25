#pragma once

#include <array>
#include <cstddef>

namespace stockbench {

// One value for each member of an enum that counts from zero. Only that enum can index it.
template <class Enum, class Value, size_t kSize>
class EnumArray {
 public:
  Value& operator[](Enum id) { return values_[static_cast<size_t>(id)]; }
  const Value& operator[](Enum id) const { return values_[static_cast<size_t>(id)]; }

  bool operator==(const EnumArray&) const = default;
  bool operator<(const EnumArray& other) const { return values_ < other.values_; }

 private:
  std::array<Value, kSize> values_{};
};

}  // namespace stockbench
