// The operators that do what the command does: an exact count, and a fit from start to end.
#pragma once

#include "csrc/torch/ops/operators.h"

namespace cmrf::ops {

// In decimal digits.
std::string count(TensorList plan);

// The logits, the steps taken, and whether they have converged.
std::tuple<Tensor, int64_t, bool> fit(TensorList plan, const Tensor& data, double prior,
                                      int64_t steps, std::optional<int64_t> num_samples,
                                      std::string_view method, Seed seed, Budget budget);

}  // namespace cmrf::ops
