#include "csrc/ops/model_cache.h"

#include <pthread.h>

#include <algorithm>
#include <unordered_map>

#include "csrc/ops/device.h"
#include "csrc/ops/operators.h"

namespace cmrf::ops {
namespace {

using Owner = c10::weak_intrusive_ptr<c10::StorageImpl>;

struct OnDevice {
  OnDevice(const std::shared_ptr<const Model>& host, c10::Device device)
      : copies(device), model(std::make_shared<DeviceModel>(host, copies.uploader())) {}

  DeviceCopies copies;
  std::shared_ptr<const DeviceModel> model;
};

struct Entry {
  StoredFormula arrays;
  std::shared_ptr<const Model> model;
  std::vector<Owner> owners;
  std::unordered_map<c10::Device, OnDevice> on_device;

  void forget_dead_owners() {
    std::erase_if(owners, [](const Owner& owner) { return owner.expired(); });
  }
};

// From a device, in one copy.
std::vector<Tensor> on_host(TensorList plan) {
  [[maybe_unused]] const PlanShape checked(plan);
  std::vector<Tensor> tensors;
  std::vector<int64_t> lengths;
  for (const Tensor& tensor : plan) {
    if (tensor.scalar_type() != at::kInt || tensor.dim() != 1 ||
        tensor.device() != plan[0].device()) {
      reject("a plan must hold int32 vectors on one device, got ", tensor.scalar_type(),
             " of shape ", tensor.sizes(), " on ", tensor.device());
    }
    tensors.push_back(tensor.contiguous());
    lengths.push_back(tensor.numel());
  }
  return plan[0].is_cpu() ? tensors : at::cat(tensors).cpu().split_with_sizes(lengths);
}

// Entries are found by content, so tensors that were changed in place never meet a stale model.
class Cache {
 public:
  // Never destroyed: its device memory must not be freed after CUDA has shut down.
  static Cache& instance() {
    static Cache* cache = new Cache();
    [[maybe_unused]] static const int kRegistered =
        // A forked child has only the forking thread. If another held the lock, the cache may be
        // half changed and will never be unlocked, so the child starts with an empty one.
        pthread_atfork(nullptr, nullptr, [] {
          if (!std::unique_lock(cache->mutex_, std::try_to_lock)) {
            cache = new Cache();
          }
        });
    return *cache;
  }

  template <class Use>
  auto with_entry(TensorList plan, Use use) {
    const std::vector<Tensor> tensors = on_host(plan);
    StoredFormulaView arrays;
    std::ranges::transform(tensors, arrays.begin(), [](const Tensor& tensor) {
      return std::span(tensor.const_data_ptr<int32_t>(), static_cast<size_t>(tensor.numel()));
    });

    const std::scoped_lock lock(mutex_);
    Entry& entry = find_or_add(arrays);
    const Owner owner = plan[kBody].storage().getWeakStorageImpl();
    if (std::ranges::find(entry.owners, owner) == entry.owners.end()) {
      entry.forget_dead_owners();
      entry.owners.push_back(owner);
    }
    drop_unowned();
    return use(entry);
  }

 private:
  Entry& find_or_add(const StoredFormulaView& arrays) {
    const int32_t checksum = stated_checksum(arrays);
    const auto equal = [](const std::vector<int32_t>& a, std::span<const int32_t> b) {
      return std::equal(a.begin(), a.end(), b.begin(), b.end());
    };
    for (auto [at, end] = entries_.equal_range(checksum); at != end; ++at) {
      if (std::ranges::equal(at->second.arrays, arrays, equal)) {
        return at->second;
      }
    }
    Entry entry{.model = std::make_shared<Model>(restore(arrays))};
    for (int index = 0; index < kStoredArrays; ++index) {
      entry.arrays[index].assign(arrays[index].begin(), arrays[index].end());
    }
    return entries_.emplace(checksum, std::move(entry))->second;
  }

  // A full sweep each time would be quadratic for a data set of many formulas.
  void drop_unowned() {
    if (++uses_ * kSweepShare < entries_.size()) {
      return;
    }
    uses_ = 0;
    for (auto at = entries_.begin(); at != entries_.end();) {
      at->second.forget_dead_owners();
      at = at->second.owners.empty() ? entries_.erase(at) : std::next(at);
    }
  }

  static constexpr size_t kSweepShare = 16;

  std::mutex mutex_;
  std::unordered_multimap<int32_t, Entry> entries_;
  size_t uses_ = 0;
};

}  // namespace

std::vector<Tensor> to_plan(const Formula& formula) {
  std::vector<Tensor> plan;
  for (const std::vector<int32_t>& array : store(formula)) {
    plan.push_back(at::tensor(at::ArrayRef(array), at::kInt));
  }
  return plan;
}

std::shared_ptr<const Model> model_of(TensorList plan) {
  return Cache::instance().with_entry(plan, [](const Entry& entry) { return entry.model; });
}

std::shared_ptr<const DeviceModel> model_of(TensorList plan, c10::Device device) {
  return Cache::instance().with_entry(plan, [&](Entry& entry) {
    const OnDevice& own = entry.on_device.try_emplace(device, entry.model, device).first->second;
    own.copies.share_with_current_stream();
    return own.model;
  });
}

}  // namespace cmrf::ops
