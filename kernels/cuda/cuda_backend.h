#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "kernels/backend.h"

namespace cmrf::kernels {

// Whether there is a GPU, and this build has code that it can run.
bool can_run_on_current_device();

// For a program without torch's allocator. The memory is for work on cudaStreamPerThread.
Memory allocate_in_stream_order(size_t bytes);

// Queues its work on `stream` of the current device.
std::unique_ptr<Backend> make_cuda_backend(Allocator allocator, cudaStream_t stream);

}  // namespace cmrf::kernels
