#include "csrc/cli/device.h"

#include "csrc/base/interrupt.h"
#include "csrc/base/line_scanner.h"
#include "csrc/engine/instruction_set.h"
#include "kernels/cpu/cpu_backend.h"

#ifdef CMRF_WITH_CUDA
#include "kernels/cuda/cuda_backend.h"
#endif

namespace cmrf::cli {
namespace {

Device open_cpu(ThreadPool& pool) {
  kernels::Threads threads{pool.size(), [&pool](int count, const std::function<void(int)>& work) {
                             pool.run(count, work);
                           }};
  return {std::make_unique<kernels::CpuBackend>(kernels::allocate_on_heap, std::move(threads),
                                                chosen_instruction_set()),
          Uploader()};
}

#ifdef CMRF_WITH_CUDA

Device open_gpu(int index) {
  const auto check = [&](cudaError_t status) {
    require(status == cudaSuccess, "cannot use cuda:", index, ": ", cudaGetErrorString(status));
  };
  check(cudaSetDevice(index));
  // The pool would otherwise give its memory back to the driver at every wait.
  cudaMemPool_t pool = nullptr;
  uint64_t bytes_to_keep = UINT64_MAX;
  check(cudaDeviceGetDefaultMemPool(&pool, index));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes_to_keep));

  auto backend = kernels::make_cuda_backend(kernels::allocate_in_stream_order, cudaStreamPerThread);
  Uploader upload = uploader_of(*backend);
  return {std::move(backend), std::move(upload)};
}

#else

Device open_gpu(int index) {
  reject("cannot use cuda:", index, ": this build has no CUDA kernels; build it with nvcc");
}

#endif

int gpu_index(std::string_view name) {
  constexpr std::string_view kPrefix = "cuda:";
  const std::optional<int> index =
      name.starts_with(kPrefix) ? parse_number<int>(name.substr(kPrefix.size())) : std::nullopt;
  require(index || name == "cuda", "--device must be cpu, cuda or cuda:INDEX, got ",
          printable(name));
  return index.value_or(0);
}

}  // namespace

Device open_device(const std::string& name, ThreadPool& threads) {
  Device device = name == "cpu" ? open_cpu(threads) : open_gpu(gpu_index(name));
  device.backend->poll = poll_interrupt;
  return device;
}

}  // namespace cmrf::cli
