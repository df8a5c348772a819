#include "csrc/torch/ops/device.h"

#include <ATen/Parallel.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <cmrf/build_info.h>
#include <torch/csrc/stable/c/shim.h>

#include <unordered_set>

#include "csrc/base/interrupt.h"
#include "csrc/engine/instruction_set.h"
#include "csrc/torch/ops/aten.h"
#include "kernels/cpu/cpu_backend.h"

#ifdef CMRF_WITH_CUDA
#include "kernels/cuda/cuda_backend.h"
#endif

namespace cmrf {
namespace {

kernels::Allocator allocator_of(c10::Device device) {
  return [options = at::TensorOptions(device).dtype(at::kByte)](size_t bytes) {
    const auto owner =
        std::make_shared<c10::Storage>(at::empty({static_cast<int64_t>(bytes)}, options).storage());
    if (options.device().is_cpu()) {
      kernels::prefer_huge_pages(owner->mutable_data(), bytes);
    }
    return kernels::Memory(owner, owner->mutable_data());
  };
}

// at::parallel_for is inline, and so would use our compiler's OpenMP and not that of LibTorch.
void run_on_torch_threads(int count, const std::function<void(int)>& work) {
  auto context = std::cref(work);
  const auto run_range = [](int64_t begin, int64_t end, void* function) {
    for (int64_t worker = begin; worker < end; ++worker) {
      (*static_cast<decltype(context)*>(function))(static_cast<int>(worker));
    }
  };
  TORCH_CHECK(torch_parallel_for(0, count, 1, run_range, &context) == AOTI_TORCH_SUCCESS,
              "cmrf: a thread of LibTorch failed");
}

c10::Stream current_stream(c10::Device device) {
  return c10::impl::VirtualGuardImpl(device.type()).getStream(device);
}

void keep_for(const Tensor& tensor, const c10::Stream& stream) {
  c10::impl::VirtualGuardImpl(stream.device_type())
      .recordDataPtrOnStream(tensor.storage().data_ptr(), stream);
}

std::unique_ptr<kernels::Backend> backend_without_poll(c10::Device device) {
  if (device.is_cpu()) {
    return std::make_unique<kernels::CpuBackend>(
        allocator_of(device), kernels::Threads{at::get_num_threads(), run_on_torch_threads},
        chosen_instruction_set());
  }
#ifdef CMRF_WITH_CUDA
  return kernels::make_cuda_backend(
      allocator_of(device), static_cast<cudaStream_t>(current_stream(device).native_handle()));
#else
  throw std::runtime_error(
      "cmrf: this build has no CUDA kernels; build it with nvcc and a CUDA LibTorch, or move the "
      "tensors to the CPU");
#endif
}

}  // namespace

bool has_cuda_kernels() {
#ifdef CMRF_WITH_CUDA
  return true;
#else
  return false;
#endif
}

bool can_use_cuda() {
#ifdef CMRF_WITH_CUDA
  return at::hasCUDA() && kernels::can_run_on_current_device();
#else
  return false;
#endif
}

std::string cpu_instruction_set() { return chosen_instruction_set().name; }

std::unique_ptr<kernels::Backend> ops::make_backend(c10::Device device) {
  auto backend = backend_without_poll(device);
  backend->poll = poll_interrupt;
  return backend;
}

struct ops::DeviceCopies::State {
  c10::Device device;
  std::mutex mutex;
  std::vector<Tensor> tensors;
  std::unordered_set<c10::Stream> streams;
};

ops::DeviceCopies::DeviceCopies(c10::Device device) : state_(new State{device}) {}

Uploader ops::DeviceCopies::uploader() const {
  if (state_->device.is_cpu()) {
    return Uploader();
  }
  return Uploader([state = state_](const void* data, size_t bytes) {
    // This copy must stay a blocking one. It waits for its stream, so every stream may then read
    // it.
    const Tensor copy =
        at::tensor(at::ArrayRef(static_cast<const uint8_t*>(data), bytes)).to(state->device);
    const std::scoped_lock lock(state->mutex);
    for (const c10::Stream& stream : state->streams) {
      keep_for(copy, stream);
    }
    return state->tensors.emplace_back(copy).const_data_ptr();
  });
}

void ops::DeviceCopies::share_with_current_stream() const {
  if (state_->device.is_cpu()) {
    return;
  }
  const c10::Stream stream = current_stream(state_->device);
  const std::scoped_lock lock(state_->mutex);
  if (state_->streams.insert(stream).second) {
    for (const Tensor& tensor : state_->tensors) {
      keep_for(tensor, stream);
    }
  }
}

}  // namespace cmrf
