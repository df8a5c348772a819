#include "tests/support/interpreted_torch.h"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/NativeFunctions.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <c10/util/ScopeExit.h>
#include <cuda_runtime_api.h>
#include <torch/library.h>

#include "tests/support/ptx/runtime.h"

namespace cmrf::testing {
namespace {

using at::Tensor;
using c10::Device;
using c10::Stream;

const Device kDevice(at::kCUDA, 0);
std::atomic<int64_t> shared_blocks = 0;

// There is one device. Its streams are only names, since all work is done at once.
struct Guard final : c10::impl::DeviceGuardImplInterface {
  static inline thread_local c10::StreamId current = 0;

  static Stream numbered(c10::StreamId id) { return Stream(Stream::UNSAFE, kDevice, id); }

  c10::DeviceType type() const override { return at::kCUDA; }
  c10::DeviceIndex deviceCount() const noexcept override { return 1; }
  Device getDevice() const override { return kDevice; }
  Device exchangeDevice(Device /*device*/) const override { return kDevice; }
  void setDevice(Device /*device*/) const override {}
  void uncheckedSetDevice(Device /*device*/) const noexcept override {}
  void synchronizeDevice(c10::DeviceIndex /*device*/) const override { ++ptx::activity().waits; }

  Stream getStream(Device /*device*/) const override { return numbered(current); }
  Stream getDefaultStream(Device /*device*/) const override { return numbered(0); }
  Stream getStreamFromGlobalPool(Device /*device*/, bool /*urgent*/) const override {
    return numbered(1);
  }
  Stream exchangeStream(Stream stream) const override {
    return numbered(std::exchange(current, stream.id()));
  }
  void* getStreamNativeHandle(Stream stream) const override {
    return std::bit_cast<void*>(stream.id());
  }
  void recordDataPtrOnStream(const c10::DataPtr& /*block*/,
                             const Stream& /*stream*/) const override {
    ++shared_blocks;
  }

  // Autograd orders streams by events.
  void record(void** /*event*/, const Stream& /*stream*/, c10::DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const override {}
  void block(void* /*event*/, const Stream& /*stream*/) const override {}
};

C10_REGISTER_GUARD_IMPL(CUDA, Guard);

struct Allocator final : c10::Allocator {
  c10::DataPtr allocate(size_t bytes) override {
    void* memory = nullptr;
    TORCH_CHECK(cudaMalloc(&memory, bytes) == cudaSuccess, "out of interpreted memory");
    return {memory, memory, [](void* block) { cudaFree(block); }, kDevice};
  }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault);
  }
};

Allocator allocator;

Tensor empty(at::IntArrayRef shape, std::optional<at::ScalarType> type,
             std::optional<at::Layout> /*layout*/, std::optional<Device> /*device*/,
             std::optional<bool> /*pinned*/, std::optional<at::MemoryFormat> format) {
  return at::detail::empty_generic(shape, &allocator, c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                   c10::dtype_or_default(type), format);
}

Tensor empty_strided(at::IntArrayRef shape, at::IntArrayRef strides,
                     std::optional<at::ScalarType> type, std::optional<at::Layout> /*layout*/,
                     std::optional<Device> /*device*/, std::optional<bool> /*pinned*/) {
  return at::detail::empty_strided_generic(shape, strides, &allocator,
                                           c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                           c10::dtype_or_default(type));
}

// ATen resizes only results that are still to be written, so their values need not be kept.
const Tensor& resize_result(const Tensor& tensor, at::IntArrayRef shape,
                            std::optional<at::MemoryFormat> /*format*/) {
  if (tensor.sizes() != shape) {
    c10::TensorImpl& impl = *tensor.unsafeGetTensorImpl();
    impl.set_storage_keep_dtype(at::empty(shape, tensor.options()).storage());
    impl.set_sizes_contiguous(shape);
    impl.set_storage_offset(0);
  }
  return tensor;  // NOLINT(bugprone-return-const-ref-from-parameter): ATen fixes the signature.
}

// A tensor on the host with the same values and strides. Its storage ends at its last element.
Tensor host_twin(const Tensor& tensor) {
  Tensor twin = at::empty_strided(tensor.sizes(), tensor.strides(), tensor.scalar_type());
  cudaMemcpyAsync(twin.data_ptr(), tensor.const_data_ptr(), twin.storage().nbytes(),
                  cudaMemcpyDefault);
  return twin;
}

// While this is set, copies are the means of computing an operator on the CPU, and do not count.
thread_local bool is_in_fallback = false;

Tensor& copy(Tensor& to, const Tensor& from, bool non_blocking) {
  if (to.numel() == 0) {
    return to;
  }
  const Tensor source = from.is_cuda() ? host_twin(from) : from;
  if (to.is_cuda()) {
    const Tensor twin = host_twin(to).copy_(source);
    cudaMemcpyAsync(to.data_ptr(), twin.const_data_ptr(), twin.storage().nbytes(),
                    cudaMemcpyDefault);
  } else {
    to.copy_(source);
  }
  if (!is_in_fallback) {
    ptx::activity().launches += to.is_cuda() && from.is_cuda() ? 1 : 0;
    ptx::activity().waits += to.is_cuda() != from.is_cuda() && !non_blocking ? 1 : 0;
  }
  return to;
}

Tensor copy_and_resize(const Tensor& from, const Tensor& to) {
  return Tensor(resize_result(to, from.sizes(), std::nullopt)).copy_(from);
}

c10::Scalar read_scalar(const Tensor& tensor) { return tensor.cpu().item(); }

// A GPU takes no tensors from the host, except single numbers. The fallback would accept them.
void require_one_device(const c10::OperatorHandle& op, const torch::jit::Stack& stack) {
  for (const c10::IValue& argument : torch::jit::last(stack, op.schema().arguments().size())) {
    argument.visit([&](const c10::IValue& value) {
      TORCH_CHECK(!value.isTensor() || !value.toTensor().defined() || value.toTensor().is_cuda() ||
                      value.toTensor().dim() == 0,
                  op.schema().name(), " got tensors on both the CPU and the GPU");
      return false;
    });
  }
}

void compute_on_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  require_one_device(op, *stack);
  const auto at_end =
      c10::make_scope_exit([was = std::exchange(is_in_fallback, true)] { is_in_fallback = was; });
  at::native::cpu_fallback(op, stack, /*error_on_views=*/true);
  ++ptx::activity().launches;
}

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  library.impl("resize_", resize_result);
  library.impl("copy_", copy);
  library.impl("_copy_from_and_resize", copy_and_resize);
  library.impl("_local_scalar_dense", read_scalar);
  library.impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("view", at::native::view);
  library.impl("_reshape_alias", at::native::_reshape_alias);
}

TORCH_LIBRARY_IMPL(_, CUDA, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<compute_on_cpu>());
}

}  // namespace

int64_t blocks_shared_between_streams() { return shared_blocks; }

}  // namespace cmrf::testing

namespace at {
namespace {

struct CUDAHooks final : CUDAHooksInterface {
  explicit CUDAHooks(CUDAHooksArgs /*arguments*/) {}

  void init() const override {}
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasCUDA() const override { return true; }
  bool hasPrimaryContext(DeviceIndex /*device*/) const override { return true; }
  DeviceIndex deviceCount() const override { return 1; }
  int getNumGPUs() const override { return 1; }
  const Generator& getDefaultGenerator(DeviceIndex /*device*/) const override {
    static const Generator kOnHost = detail::createCPUGenerator();
    return kOnHost;
  }
  void deviceSynchronize(DeviceIndex /*device*/) const override { ++cmrf::ptx::activity().waits; }
};

REGISTER_CUDA_HOOKS(CUDAHooks);

}  // namespace
}  // namespace at
