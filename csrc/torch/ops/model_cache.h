// Between a plan's tensors and the model that they describe.
#pragma once

#include "csrc/methods/plan/model.h"
#include "csrc/torch/ops/aten.h"

namespace cmrf::ops {

std::vector<Tensor> to_plan(const Formula& formula);

// Validates and plans on first sight. Equal tensors then share one model, for as long as any of
// them is alive.
std::shared_ptr<const Model> model_of(TensorList plan);
std::shared_ptr<const DeviceModel> model_of(TensorList plan, c10::Device device);

}  // namespace cmrf::ops
