#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace stockbench {

// It throws instead of aborting, so that the run still removes its tables and servers.
[[noreturn]] inline void assertion_failed(const char* condition, const char* file, int line) {
  throw std::logic_error(fmt::format("a bug in stockbench: '{}' does not hold at {}:{}", condition, file, line));
}

}  // namespace stockbench

// For what must hold unless stockbench itself is wrong. It stays on in release builds.
#define STOCKBENCH_ASSERT(condition) \
  ((condition) ? static_cast<void>(0) : ::stockbench::assertion_failed(#condition, __FILE__, __LINE__))
