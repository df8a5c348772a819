#pragma once

#include "csrc/torch/ops/call.h"

namespace cmrf::ops {

struct DataCounts {
  Tensor counts;  // [rows, features], of the assignments in which each is 1
  int64_t samples;
};

// Rejects training data that does not fit the logits' shape, or that breaks a constraint or a pin.
DataCounts count_data(const Call& call, const Tensor& logits, const Tensor& data);

}  // namespace cmrf::ops
