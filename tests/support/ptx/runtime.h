// runtime.cpp stands in for the CUDA runtime library. A program that links it in place of libcudart
// runs its kernels in the interpreter, at once and one at a time, whichever stream they are on.
//
// The device has the limits of an H100, and runs PTX for any architecture. CMRF_INTERPRETED_SM in
// the environment gives it an older compute capability, such as 70.
#pragma once

#include <atomic>
#include <cstdint>

namespace cmrf::ptx {

// What the program has asked of the device so far.
struct Activity {
  std::atomic<int64_t> launches = 0;  // of kernels, and of fills and copies within the device
  std::atomic<int64_t> waits = 0;     // of the host, until the device's queue is empty
  std::atomic<const void*> last_kernel_stream = nullptr;
};

Activity& activity();

}  // namespace cmrf::ptx
