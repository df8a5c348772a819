#include "tests/cuda/runtime_spy.h"

#include <map>

#include "tests/support/demangle.h"

namespace cmrf::testing {
namespace {

// By the address of its stub. Kernels are registered before main() starts.
std::map<const void*, KernelUse>& uses() {
  static std::map<const void*, KernelUse> instance;
  return instance;
}

const kernels::GpuLimits* pretended_limits = nullptr;

cudaError_t count_launch(const void* stub, cudaError_t status) {
  if (const auto use = uses().find(stub); use != uses().end() && status == cudaSuccess) {
    ++use->second.launches;
  }
  return status;
}

}  // namespace

std::vector<KernelUse> kernel_uses() {
  std::vector<KernelUse> all;
  for (const auto& [stub, use] : uses()) {
    all.push_back(use);
  }
  return all;
}

int launches_of(std::string_view name) {
  int total = 0;
  for (const KernelUse& use : kernel_uses()) {
    total += use.name.find(name) != std::string::npos ? use.launches : 0;
  }
  return total;
}

std::unique_ptr<kernels::Backend> make_gpu() {
  return kernels::make_cuda_backend(kernels::allocate_in_stream_order, cudaStreamPerThread);
}

// A back end asks for the limits only when it is made.
std::unique_ptr<kernels::Backend> make_gpu(const kernels::GpuLimits& limits) {
  pretended_limits = &limits;
  auto backend = make_gpu();
  pretended_limits = nullptr;
  return backend;
}

// The linker sends each call of NAME to __wrap_NAME, and calls the original __real_NAME.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

using RegisterFunction = void(void**, const char*, char*, const char*, int, void*, void*, void*,
                              void*, int*);
using Launch = cudaError_t(const void*, dim3, dim3, void**, size_t, cudaStream_t);

RegisterFunction __real___cudaRegisterFunction;
Launch __real_cudaLaunchKernel;
Launch __real_cudaLaunchCooperativeKernel;
cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);

void __wrap___cudaRegisterFunction(void** binary, const char* stub, char* device_function,
                                   const char* name, int most_threads, void* thread, void* block,
                                   void* block_size, void* grid_size, int* warp_size) {
  if (!demangled(name).starts_with("void cub::")) {
    uses()[stub] = {demangled(name)};
  }
  __real___cudaRegisterFunction(binary, stub, device_function, name, most_threads, thread, block,
                                block_size, grid_size, warp_size);
}

cudaError_t __wrap_cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                    size_t shared_bytes, cudaStream_t stream) {
  return count_launch(stub,
                      __real_cudaLaunchKernel(stub, grid, block, arguments, shared_bytes, stream));
}

cudaError_t __wrap_cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block,
                                               void** arguments, size_t shared_bytes,
                                               cudaStream_t stream) {
  return count_launch(
      stub, __real_cudaLaunchCooperativeKernel(stub, grid, block, arguments, shared_bytes, stream));
}

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const cudaError_t status = __real_cudaDeviceGetAttribute(value, attribute, device);
  if (pretended_limits == nullptr) {
    return status;
  }
  if (attribute == cudaDevAttrMultiProcessorCount) {
    *value = pretended_limits->multiprocessors;
  } else if (attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin) {
    *value = static_cast<int>(pretended_limits->shared_bytes + kernels::kStaticSharedBytes);
  } else if (attribute == cudaDevAttrCooperativeLaunch) {
    *value = pretended_limits->has_grid_barrier ? *value : 0;
  }
  return status;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace cmrf::testing
