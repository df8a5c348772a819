#pragma once

#include "tests/support/ptx/kernel.h"

namespace cmrf::ptx {

struct LaunchShape {
  uint32_t blocks;
  uint32_t block_threads;
  size_t dynamic_shared_bytes;
  bool is_cooperative;  // all blocks run at once, and may wait for each other
};

// Runs a kernel to its end. `arguments` has a pointer to the value of each parameter.
void launch(const Kernel& kernel, const LaunchShape& shape, void* const* arguments);

}  // namespace cmrf::ptx
