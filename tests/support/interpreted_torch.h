// interpreted_torch.cpp gives LibTorch a "cuda" device whose memory is the interpreter's, in a
// program that does not load libtorch_cuda. cmrf's operators then run as they would on a GPU, and
// are stopped if they touch device memory from the host.
//
// ATen's own operators are computed on the CPU. Each counts as one launch in ptx::activity(), and
// each copy between the host and the device as one wait, as in libtorch_cuda.
#pragma once

#include <cstdint>

namespace cmrf::testing {

// How often the allocator was told that another stream uses a block of memory.
int64_t blocks_shared_between_streams();

}  // namespace cmrf::testing
