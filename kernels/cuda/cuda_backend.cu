#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <stdexcept>
#include <string>

#include "kernels/cuda/cuda_backend.h"
#include "kernels/cuda/teams.cuh"

namespace cmrf::kernels {
namespace {

using Placement = Geometry::Placement;

constexpr int kPassThreads = 256;
const thrust::counting_iterator<int> kSlots(0);

// Lets a kernel refer to a parameter without a copy for each thread. Older GPUs lack that.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define CMRF_IN_PLACE const
#else
#define CMRF_IN_PLACE const __grid_constant__
#endif

// Throws unless `status` is success. `action` completes "CUDA failed to".
void check_cuda(cudaError_t status, const char* action);

int attribute_of_current_device(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check_cuda(cudaGetDevice(&device), "find the device");
  check_cuda(cudaDeviceGetAttribute(&value, attribute, device), "describe the device");
  return value;
}

// The last two come from a GPU that has only the PTX, and a driver that cannot compile it.
bool means_no_code(cudaError_t status) {
  return status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
         status == cudaErrorUnsupportedPtxVersion || status == cudaErrorJitCompilerNotFound;
}

std::string advice_without_code() {
  const std::string architecture =
      std::to_string(attribute_of_current_device(cudaDevAttrComputeCapabilityMajor)) +
      std::to_string(attribute_of_current_device(cudaDevAttrComputeCapabilityMinor));
  return ". This build has no code for this GPU, which is sm_" + architecture +
         ". Use the CPU, or build cmrf again in an empty build folder, on this machine or with "
         "CUDAARCHS=" +
         architecture;
}

void check_cuda(cudaError_t status, const char* action) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // CUDA would otherwise report this error again, to an innocent call.
    throw std::runtime_error("cmrf: CUDA failed to " + std::string(action) + ": " +
                             cudaGetErrorString(status) +
                             (means_no_code(status) ? advice_without_code() : ""));
  }
}

template <class TypedPass>
__global__ void __launch_bounds__(kPassThreads) pass_kernel(CMRF_IN_PLACE TypedPass pass) {
  const int64_t thread = int64_t{blockIdx.x} * kPassThreads + threadIdx.x;
  if (thread < pass_threads(pass)) {
    run_pass_thread(pass, thread);
  }
}

template <TeamPass TypedPass>
__global__ void __launch_bounds__(kMaxBlockThreads, kResidentBlocks)
    team_pass_kernel(CMRF_IN_PLACE TypedPass pass) {
  __shared__ Lanes votes[kVoteWords];
  GpuTeam<BlockScope> team(votes);
  pass.run(team, static_cast<int>(blockIdx.x));
}

// `global` holds the votes of a whole grid, and then the scratch memory that is not shared.
template <Program kProgram, Placement kPlacement>
__global__ void __launch_bounds__(kMaxBlockThreads, kResidentBlocks)
    tile_kernel(CMRF_IN_PLACE TileLaunch launch, const Geometry geometry, Lanes* global) {
  if constexpr (kPlacement == Placement::kWholeGrid) {
    GpuTeam<GridScope> team(global);
    run_team<kProgram>(team, 0, launch, geometry, global + kVoteWords);
  } else {
    extern __shared__ Lanes shared[];
    __shared__ Lanes votes[kVoteWords];
    GpuTeam<BlockScope> team(votes);
    Lanes* scratch = kPlacement == Placement::kBlockInShared
                         ? shared
                         : global + kVoteWords + blockIdx.x * geometry.scratch_words;
    run_team<kProgram>(team, static_cast<int>(blockIdx.x), launch, geometry, scratch);
  }
}

__global__ void __launch_bounds__(kMaxBlockThreads, kResidentBlocks)
    evaluation_kernel(CMRF_IN_PLACE CircuitLaunch launch, const EvaluationGeometry geometry,
                      double* memory) {
  __shared__ Lanes votes[kVoteWords];
  GpuTeam<BlockScope> team(votes);
  run_team(team, static_cast<int>(blockIdx.x), launch, geometry, memory);
}

GpuLimits limits_of_current_device() {
  return {attribute_of_current_device(cudaDevAttrMultiProcessorCount),
          attribute_of_current_device(cudaDevAttrMaxSharedMemoryPerBlockOptin) - kStaticSharedBytes,
          attribute_of_current_device(cudaDevAttrCooperativeLaunch) != 0};
}

struct LaunchShape {
  int blocks;
  int threads;
  size_t shared_bytes = 0;
  bool is_cooperative = false;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(Allocator allocator, cudaStream_t stream)
      : Backend(std::move(allocator)), stream_(stream), gpu_(limits_of_current_device()) {}

  Capacity capacity() const override { return gpu_capacity(gpu_); }

  void zero(void* memory, size_t bytes) override {
    check_cuda(cudaMemsetAsync(memory, 0, bytes, stream_), "clear memory");
  }

  void run(const Pass& any_pass) override {
    std::visit([this](const auto& pass) { launch_pass(pass); }, any_pass);
  }

  void run(const TileLaunch& launch) override {
    visit_program(launch.kernel,
                  [&](auto program) { launch_tiles<decltype(program)::value>(launch); });
  }

  void run(const CircuitLaunch& launch) override {
    const EvaluationGeometry geometry = choose_geometry(launch, gpu_);
    const auto memory = allocate<double>(geometry.blocks * launch.scratch_doubles());
    start(evaluation_kernel, {geometry.blocks, geometry.threads}, launch, geometry, memory.get());
  }

  Summary summarize(const Words& words) override {
    const auto summaries = thrust::make_transform_iterator(kSlots, SummarizeSlot{words});
    const auto total = allocate<Summary>(1);
    run_cub([&](void* memory, size_t& bytes) {
      return cub::DeviceReduce::Reduce(memory, bytes, summaries, total.get(), words.chunk.slots(),
                                       CombineSummaries{}, Summary{}, stream_);
    });
    Summary summary;
    copy(&summary, total.get(), sizeof summary);
    return summary;
  }

  void list_running(const Words& words, int32_t* slots) override {
    const auto count = allocate<int>(1);
    run_cub([&](void* memory, size_t& bytes) {
      return cub::DeviceSelect::If(memory, bytes, kSlots, slots, count.get(), words.chunk.slots(),
                                   IsRunning{words.states}, stream_);
    });
  }

  void copy(void* to, const void* from, size_t bytes) override {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copy memory");
    check_cuda(cudaStreamSynchronize(stream_), "copy memory");
  }

 private:
  // A first call without memory only asks how much the algorithm needs.
  template <class Algorithm>
  void run_cub(Algorithm algorithm) {
    size_t bytes = 0;
    check_cuda(algorithm(nullptr, bytes), "plan a reduction");
    check_cuda(algorithm(allocate<std::byte>(bytes).get(), bytes), "launch a reduction");
  }

  // Unlike <<<>>>, these calls return their own status, and not one that other code has left.
  template <class... Parameters>
  void start(void (*kernel)(Parameters...), const LaunchShape& shape,
             std::type_identity_t<Parameters>... values) {
    if (shape.blocks == 0) {
      return;
    }
    void* arguments[] = {static_cast<void*>(&values)...};
    check_cuda(shape.is_cooperative
                   ? cudaLaunchCooperativeKernel(kernel, shape.blocks, shape.threads, arguments,
                                                 shape.shared_bytes, stream_)
                   : cudaLaunchKernel(kernel, shape.blocks, shape.threads, arguments,
                                      shape.shared_bytes, stream_),
               "launch a kernel");
  }

  template <class TypedPass>
  void launch_pass(const TypedPass& pass) {
    if constexpr (TeamPass<TypedPass>) {
      const int threads = block_threads(pass.phase_width(), kMaxBlockThreads);
      start(team_pass_kernel<TypedPass>, {pass.items(), threads}, pass);
    } else {
      const auto blocks = static_cast<int>(ceil_div<int64_t>(pass_threads(pass), kPassThreads));
      start(pass_kernel<TypedPass>, {blocks, kPassThreads}, pass);
    }
  }

  template <Program kProgram>
  void launch_tiles(TileLaunch launch) {
    std::shared_ptr<Lanes> drawn;
    if (const int64_t coins = DrawAhead::count(launch, gpu_); coins > 0) {
      drawn = allocate<Lanes>(coins);
      launch_pass(DrawAhead{launch, drawn.get()});
      launch.drawn = drawn.get();
    }
    const Geometry geometry = choose_geometry(launch, gpu_);
    LaunchShape shape{geometry.blocks, geometry.threads};
    if (geometry.placement == Placement::kBlockInShared) {
      // Always the device's maximum, so that threads that launch at once cannot lower each other's.
      const auto kernel = tile_kernel<kProgram, Placement::kBlockInShared>;
      check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      static_cast<int>(gpu_.shared_bytes)),
                 "reserve shared memory");
      shape.shared_bytes = geometry.scratch_words * sizeof(Lanes);
      return start(kernel, shape, launch, geometry, nullptr);
    }
    const auto memory = allocate<Lanes>(kVoteWords + geometry.teams() * geometry.scratch_words);
    if constexpr (kProgram != Program::kMoserTardos) {  // A serial step never gets the whole grid.
      if (geometry.placement == Placement::kWholeGrid) {
        shape.is_cooperative = true;
        return start(tile_kernel<kProgram, Placement::kWholeGrid>, shape, launch, geometry,
                     memory.get());
      }
    }
    start(tile_kernel<kProgram, Placement::kBlockInGlobal>, shape, launch, geometry, memory.get());
  }

  cudaStream_t stream_;
  GpuLimits gpu_;
};

}  // namespace

bool can_run_on_current_device() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, pass_kernel<ResetWords>);
  if (status != cudaSuccess) {
    cudaGetLastError();
  }
  return status == cudaSuccess;
}

Memory allocate_in_stream_order(size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaMallocAsync(&memory, bytes, cudaStreamPerThread), "allocate memory");
  return {memory, [](void* block) { cudaFreeAsync(block, cudaStreamPerThread); }};
}

std::unique_ptr<Backend> make_cuda_backend(Allocator allocator, cudaStream_t stream) {
  return std::make_unique<CudaBackend>(std::move(allocator), stream);
}

}  // namespace cmrf::kernels
