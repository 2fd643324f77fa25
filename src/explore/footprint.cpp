#include "explore/footprint.h"

#include <tuple>

namespace stockbench {

void Footprint::note(Mode mode, std::initializer_list<std::string_view> path) {
  std::string resource;
  for (const std::string_view part : path) resource.append(part).append("/");
  accesses_.emplace(std::move(resource), mode);
}

void Footprint::merge(const Footprint& other) {
  accesses_.insert(other.accesses_.begin(), other.accesses_.end());
  buyers_ |= other.buyers_;
  is_everything_ |= other.is_everything_;
}

bool Footprint::conflicts_with(const Footprint& other) const {
  if (is_everything_ || other.is_everything_ || (buyers_ & other.buyers_) != 0) return true;
  for (const auto& [resource, mode] : accesses_) {
    for (const auto& [other_resource, other_mode] : other.accesses_) {
      const bool modes_commute = mode == other_mode && mode != Mode::write;
      if (!modes_commute && (resource.starts_with(other_resource) || other_resource.starts_with(resource))) return true;
    }
  }
  return false;
}

bool Footprint::operator<(const Footprint& other) const {
  return std::tie(buyers_, is_everything_, accesses_) < std::tie(other.buyers_, other.is_everything_, other.accesses_);
}

}  // namespace stockbench
