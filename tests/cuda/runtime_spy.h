// Stands between the back end and the CUDA runtime, real or interpreted, through the linker's
// --wrap. It sees which kernels are launched, and can make the GPU look smaller than it is.
#pragma once

#include <string>
#include <vector>

#include "kernels/cuda/cuda_backend.h"
#include "kernels/cuda/geometry.h"

namespace cmrf::testing {

struct KernelUse {
  std::string name;
  int launches = 0;
};

// Every kernel of the library. Those of CUB are left out, since it compiles variants for sizes that
// the library never has.
std::vector<KernelUse> kernel_uses();

// Of the kernels whose names contain this.
int launches_of(std::string_view name);

std::unique_ptr<kernels::Backend> make_gpu();

// A back end that takes the GPU to have these limits, which must be within its own.
std::unique_ptr<kernels::Backend> make_gpu(const kernels::GpuLimits& limits);

// Every formula is too large for its shared memory.
inline constexpr kernels::GpuLimits kTinyGpu{.multiprocessors = 3, .shared_bytes = 0};

}  // namespace cmrf::testing
