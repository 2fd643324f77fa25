#include "runner/fault.h"

#include <map>

#include "base/assert.h"

namespace stockbench {
namespace {

std::map<std::string, FaultInfo>& faults_by_name() {
  static std::map<std::string, FaultInfo> faults;
  return faults;
}

}  // namespace

FaultRegistration::FaultRegistration(FaultInfo info) {
  const std::string name = info.name;
  STOCKBENCH_ASSERT(!faults_by_name().contains(name));
  add_fault_name(name);
  faults_by_name().emplace(name, std::move(info));
}

const FaultInfo* fault_of(const Settings& settings) {
  if (settings.fault == FaultId::none) return nullptr;
  return &faults_by_name().at(fault_names().at(static_cast<size_t>(settings.fault)));
}

}  // namespace stockbench
