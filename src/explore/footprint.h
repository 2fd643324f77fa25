#pragma once

#include <cstdint>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>

namespace stockbench {

// The shared things that a move used. Two moves whose footprints do not conflict give the same result in either order.
//
// A resource is a path, and stands for everything below it too: {"lock", "stock"} includes {"lock", "stock", "1"}.
class Footprint {
 public:
  enum class Mode : uint8_t {
    read,   // commutes with other reads
    add,    // commutes with other adds, as two inserts into one gap do
    write,  // commutes with nothing
  };

  void note(Mode mode, std::initializer_list<std::string_view> path);
  // For a move whose effects are not known. It conflicts with every other.
  void note_everything() { is_everything_ = true; }
  // The buyer made the move, or one of its steps ended in it.
  void note_buyer(size_t buyer) { buyers_ |= 1U << buyer; }
  void merge(const Footprint& other);

  bool involves(size_t buyer) const { return (buyers_ & (1U << buyer)) != 0; }
  bool conflicts_with(const Footprint& other) const;

  bool operator<(const Footprint& other) const;

 private:
  std::set<std::pair<std::string, Mode>> accesses_;
  uint32_t buyers_ = 0;
  bool is_everything_ = false;
};

}  // namespace stockbench
