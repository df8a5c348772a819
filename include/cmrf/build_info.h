#pragma once

#include <cmrf/errors.h>

#include <string>

namespace cmrf {

/// Whether this build can work on CUDA tensors.
CMRF_API bool has_cuda_kernels();

/// Whether it can do so here: torch sees a GPU, and the build has code for the current one.
CMRF_API bool can_use_cuda();

/// "avx512", "avx2" or "portable". The environment variable CMRF_CPU can name a slower one.
CMRF_API std::string cpu_instruction_set();

}  // namespace cmrf
