#include "csrc/torch/ops/model_cache.h"

#include "csrc/torch/ops/device.h"
#include "csrc/torch/ops/host_copy.h"
#include "csrc/torch/ops/operators.h"
#include "csrc/torch/ops/tensor_cache.h"

namespace cmrf::ops {
namespace {

struct CachedModel {
  std::shared_ptr<const Model> on_host;
  std::unordered_map<c10::Device, OnDevice<DeviceModel>> on_device;
};

template <class Use>
auto with_cached_model(TensorList plan, Use use) {
  [[maybe_unused]] const PlanShape checked(plan);
  std::array<Tensor, kStoredArrays> content;
  StoredFormulaView arrays;
  for (int index = 0; index < kStoredArrays; ++index) {
    const Tensor& tensor = plan[index];
    if (tensor.scalar_type() != at::kInt || tensor.dim() != 1 ||
        tensor.device() != plan[0].device()) {
      reject("a plan must hold int32 vectors on one device, got ", tensor.scalar_type(),
             " of shape ", tensor.sizes(), " on ", tensor.device());
    }
    content[index] = remembered_host_copy(tensor);
    arrays[index] = {content[index].const_data_ptr<int32_t>(), static_cast<size_t>(tensor.numel())};
  }
  return TensorCache<CachedModel>::instance().with_value(
      content, stated_checksum(arrays), plan[kBody], [&](CachedModel& cached) {
        if (!cached.on_host) {
          cached.on_host = std::make_shared<Model>(restore(arrays));
        }
        return use(cached);
      });
}

}  // namespace

std::vector<Tensor> to_plan(const Formula& formula) {
  std::vector<Tensor> plan;
  for (const std::vector<int32_t>& array : store(formula)) {
    plan.push_back(at::tensor(at::ArrayRef(array), at::kInt));
  }
  return plan;
}

std::shared_ptr<const Model> model_of(TensorList plan) {
  return with_cached_model(plan, [](const CachedModel& cached) { return cached.on_host; });
}

std::shared_ptr<const DeviceModel> model_of(TensorList plan, c10::Device device) {
  return with_cached_model(plan, [&](CachedModel& cached) {
    return cached.on_device.try_emplace(device, device, cached.on_host)
        .first->second.for_current_stream();
  });
}

}  // namespace cmrf::ops
