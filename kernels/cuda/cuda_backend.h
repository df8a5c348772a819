#pragma once

#include <memory>

#include "kernels/backend.h"

struct CUstream_st;

namespace cmrf::kernels {

// Queues its work on `stream` of the current device.
std::unique_ptr<Backend> make_cuda_backend(Allocator allocator, CUstream_st* stream);

}  // namespace cmrf::kernels
