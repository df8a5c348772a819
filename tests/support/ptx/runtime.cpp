#include "tests/support/ptx/runtime.h"

#include <cuda_runtime_api.h>

#include <cstring>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "tests/support/ptx/fault.h"
#include "tests/support/ptx/heap.h"
#include "tests/support/ptx/launch.h"
#include "tests/support/ptx/module.h"

namespace cmrf::ptx {
namespace {

constexpr int kMultiprocessors = 132;
constexpr int kMostSharedBytes = 227 * 1024;    // of a block whose kernel has asked for them
constexpr int kDefaultSharedBytes = 48 * 1024;  // of any other

struct FatBinary {
  const void* wrapper;
  std::optional<Module> parsed = std::nullopt;

  Module& module() { return parsed ? *parsed : parsed.emplace(Module::from_fat_binary(wrapper)); }
};

// A __global__ function. The host knows it by the address of a stub.
struct Function {
  FatBinary* binary;
  std::string mangled_name;
  std::optional<int> most_dynamic_shared_bytes = std::nullopt;

  const Kernel& kernel() const { return binary->module().kernel(mangled_name); }
};

struct Device {
  std::mutex mutex;
  std::deque<FatBinary> binaries;
  std::map<const void*, Function> functions;
};

// Kernels are registered before main() starts, and memory may be freed after it has ended.
Device& device() {
  static auto* const instance = new Device();
  return *instance;
}

// What stands between <<< and >>>.
struct CallConfiguration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes;
  cudaStream_t stream;
};

thread_local CallConfiguration pending_call;
thread_local cudaError_t last_error = cudaSuccess;

// As in CUDA, an error is also kept until cudaGetLastError() takes it.
cudaError_t fail(cudaError_t error) { return last_error = error; }

int compute_capability() {
  constexpr int kNewerThanAny = 990;
  const char* chosen = std::getenv("CMRF_INTERPRETED_SM");
  return chosen != nullptr ? std::stoi(chosen) : kNewerThanAny;
}

// Calls use(function) under the lock, if the device can run it.
template <class UseFunction>
cudaError_t with_function(const void* stub, UseFunction use) {
  const std::scoped_lock lock(device().mutex);
  Function& function = device().functions.at(stub);
  if (function.binary->module().target() > compute_capability()) {
    return fail(cudaErrorNoKernelImageForDevice);
  }
  return use(function);
}

cudaError_t launch_function(const void* stub, const CallConfiguration& call, void** arguments,
                            bool is_cooperative) {
  if (call.grid.y * call.grid.z * call.block.y * call.block.z != 1) {
    fault("grids and blocks of several dimensions are not supported");
  }
  return with_function(stub, [&](const Function& function) {
    const Kernel& kernel = function.kernel();
    if (call.grid.x == 0 || call.grid.x > INT32_MAX || call.block.x == 0 ||
        std::cmp_greater(call.block.x, kernel.most_block_threads)) {
      return fail(cudaErrorInvalidConfiguration);
    }
    if (std::cmp_greater(call.shared_bytes,
                         function.most_dynamic_shared_bytes.value_or(kDefaultSharedBytes -
                                                                     kernel.static_shared_bytes))) {
      return fail(cudaErrorInvalidValue);
    }
    if (is_cooperative &&
        std::cmp_greater(call.grid.x, kMultiprocessors * kernel.blocks_per_multiprocessor)) {
      return fail(cudaErrorCooperativeLaunchTooLarge);
    }
    ++activity().launches;
    activity().last_kernel_stream = call.stream;
    launch(kernel, {call.grid.x, call.block.x, call.shared_bytes, is_cooperative}, arguments);
    return cudaSuccess;
  });
}

// The place of a range that the host fills or copies. Its region is null if it is host memory.
Heap::Place place_of(const void* memory, size_t bytes) {
  const auto address = reinterpret_cast<uint64_t>(memory);
  const Heap::Place place = Heap::instance().find(address);
  if (Heap::instance().is_device_address(address) &&
      (place.region == nullptr || !place.region->contains(place.offset, bytes))) {
    fault("a copy or fill of ", bytes, " bytes is out of bounds, or its memory was freed");
  }
  return place;
}

}  // namespace

Activity& activity() {
  static Activity counts;
  return counts;
}

}  // namespace cmrf::ptx

using namespace cmrf::ptx;

// The names of these functions and of their parameters are CUDA's.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

// The first group is called by the code that nvcc generates.

void** __cudaRegisterFatBinary(void* wrapper) {
  return reinterpret_cast<void**>(&device().binaries.emplace_back(FatBinary{wrapper}));
}

void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}
void __cudaUnregisterFatBinary(void** /*binary*/) {}
char __cudaInitModule(void** /*binary*/) { return 1; }
void __cudaRegisterVar() {}  // The parser refuses a kernel that uses a global variable.

void __cudaRegisterFunction(void** binary, const char* stub, char* /*device_function*/,
                            const char* mangled_name) {
  device().functions.emplace(stub, Function{reinterpret_cast<FatBinary*>(binary), mangled_name});
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  pending_call = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       cudaStream_t* stream) {
  *grid = pending_call.grid;
  *block = pending_call.block;
  *shared_bytes = pending_call.shared_bytes;
  *stream = pending_call.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return launch_function(stub, {grid, block, shared_bytes, stream}, arguments, false);
}

// Kernels.

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return launch_function(stub, {grid, block, shared_bytes, stream}, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return launch_function(stub, {grid, block, shared_bytes, stream}, arguments, true);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return with_function(stub, [&](const Function& function) {
    *attributes = {};
    attributes->ptxVersion = function.binary->module().target();
    attributes->binaryVersion = compute_capability();
    return cudaSuccess;
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) {
    fault("unknown attribute ", attribute, " of a kernel");
  }
  return with_function(stub, [&](Function& function) {
    if (value + function.kernel().static_shared_bytes > kMostSharedBytes) {
      return fail(cudaErrorInvalidValue);
    }
    function.most_dynamic_shared_bytes = value;
    return cudaSuccess;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub,
                                                                   int /*block_threads*/,
                                                                   size_t /*shared_bytes*/,
                                                                   unsigned /*flags*/) {
  return with_function(stub, [&](const Function& function) {
    *blocks = function.kernel().blocks_per_multiprocessor;
    return cudaSuccess;
  });
}

// The device.

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* index) {
  *index = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int index) {
  return index == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  const std::map<cudaDeviceAttr, int> known{
      {cudaDevAttrMultiProcessorCount, kMultiprocessors},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, kMostSharedBytes},
      {cudaDevAttrMaxGridDimX, INT32_MAX},
      {cudaDevAttrCooperativeLaunch, 1},
      {cudaDevAttrComputeCapabilityMajor, compute_capability() / 10},
      {cudaDevAttrComputeCapabilityMinor, compute_capability() % 10}};
  if (!known.contains(attribute)) {
    fault("unknown attribute ", attribute, " of the device");
  }
  *value = known.at(attribute);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
  ++activity().waits;
  return cudaSuccess;
}

// Errors.

cudaError_t cudaPeekAtLastError() { return last_error; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
const char* cudaGetErrorName(cudaError_t error) { return cudaGetErrorString(error); }

const char* cudaGetErrorString(cudaError_t error) {
  thread_local std::string text;
  text = "CUDA error " + std::to_string(error);
  return text.c_str();
}

// Memory.

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  const std::scoped_lock lock(device().mutex);
  *memory = std::bit_cast<void*>(Heap::instance().allocate(bytes));
  return *memory != nullptr ? cudaSuccess : fail(cudaErrorMemoryAllocation);
}

cudaError_t cudaFree(void* memory) {
  const std::scoped_lock lock(device().mutex);
  if (memory != nullptr) {
    Heap::instance().free(reinterpret_cast<uint64_t>(memory));
  }
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** memory, size_t bytes, cudaStream_t /*stream*/) {
  return cudaMalloc(memory, bytes);
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t /*stream*/) { return cudaFree(memory); }

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* /*pool*/, int /*device*/) {
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t /*stream*/) {
  if (bytes == 0) {
    return cudaSuccess;
  }
  const std::scoped_lock lock(device().mutex);
  const auto [region, offset] = place_of(memory, bytes);
  if (region == nullptr) {
    return fail(cudaErrorInvalidValue);
  }
  std::memset(region->overwrite(offset, bytes), value, bytes);
  ++activity().launches;
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t /*stream*/) {
  if (bytes == 0) {
    return cudaSuccess;
  }
  const std::scoped_lock lock(device().mutex);
  const Heap::Place source = place_of(from, bytes);
  const Heap::Place target = place_of(to, bytes);
  if (source.region != nullptr && target.region != nullptr) {
    target.region->copy_from(*source.region, source.offset, target.offset, bytes);
    ++activity().launches;
  } else {
    std::memcpy(target.region != nullptr ? target.region->overwrite(target.offset, bytes) : to,
                source.region != nullptr ? source.region->data(source.offset) : from, bytes);
  }
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
