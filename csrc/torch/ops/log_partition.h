#pragma once

#include "csrc/torch/ops/call.h"

namespace cmrf::ops {

struct RowsLogPartition {
  LogWeights value;  // without the constant factor of a file's weights
  Tensor error;      // [rows], in double
};

RowsLogPartition log_partition_of(const Call& call, const methods::Strategy& strategy,
                                  int64_t samples);

// For meta kernels: a tensor with an entry for each row of logits.
Tensor empty_for_each_row(TensorList plan, const Tensor& logits);

}  // namespace cmrf::ops
