#include "model/fault_id.h"

#include <algorithm>

namespace stockbench {
namespace {

std::vector<std::string>& known_faults() {
  static std::vector<std::string> names = {"none"};
  return names;
}

}  // namespace

const std::vector<std::string>& fault_names() { return known_faults(); }

void add_fault_name(const std::string& name) {
  std::vector<std::string>& names = known_faults();
  names.insert(std::upper_bound(names.begin() + 1, names.end(), name), name);
}

}  // namespace stockbench
