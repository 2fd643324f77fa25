#pragma once

namespace stockbench {

// Gives back the pages of this thread's stack that lie just below the caller's frame. The stack must have 128 KiB left.
void release_deep_stack();

}  // namespace stockbench
