#include "csrc/torch/ops/host_copy.h"

#include <mutex>
#include <unordered_map>

namespace cmrf::ops {
namespace {

// The weak references keep the addresses of both objects from being used for others.
struct Copy {
  c10::weak_intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl> source;
  c10::weak_intrusive_ptr<c10::StorageImpl> storage;
  const void* data;
  int64_t version;
  Tensor on_host;

  bool is_current_for(const Tensor& tensor) const {
    return storage == tensor.storage().getWeakStorageImpl() && data == tensor.const_data_ptr() &&
           version == tensor._version() && on_host.sizes() == tensor.sizes() &&
           on_host.dtype() == tensor.dtype();
  }
};

}  // namespace

Tensor remembered_host_copy(const Tensor& tensor) {
  // A tensor that was made in inference mode has no version counter.
  if (tensor.is_cpu() || tensor.is_inference() || !tensor.is_contiguous()) {
    return tensor.cpu().contiguous();
  }
  static std::mutex mutex;
  static auto& copies = *new std::unordered_map<const c10::TensorImpl*, Copy>();
  std::unique_lock lock(mutex);
  const c10::TensorImpl* key = tensor.unsafeGetTensorImpl();
  if (const auto found = copies.find(key);
      found != copies.end() && found->second.is_current_for(tensor)) {
    return found->second.on_host;
  }
  lock.unlock();  // The copy waits for the device, and other threads need not.
  Copy copy{decltype(Copy::source)(tensor.getIntrusivePtr()), tensor.storage().getWeakStorageImpl(),
            tensor.const_data_ptr(), tensor._version(), tensor.cpu()};
  lock.lock();
  std::erase_if(copies, [](const auto& entry) { return entry.second.source.expired(); });
  return copies.insert_or_assign(key, std::move(copy)).first->second.on_host;
}

}  // namespace cmrf::ops
