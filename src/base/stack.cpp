#include "base/stack.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace stockbench {

void release_deep_stack() {
  constexpr size_t kOwnFrames = 512;
  constexpr size_t kDepth = size_t{64} << 10;
  char* const in_use = static_cast<char*>(__builtin_frame_address(0)) - kOwnFrames;
  char* const page = in_use - reinterpret_cast<uintptr_t>(in_use) % static_cast<uintptr_t>(getpagesize());
  madvise(page - kDepth, kDepth, MADV_DONTNEED);
}

}  // namespace stockbench
