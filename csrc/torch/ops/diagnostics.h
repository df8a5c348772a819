#pragma once

#include "csrc/torch/ops/operators.h"

namespace cmrf::ops {

// The witness (empty if extremal), p, d, whether 4pd <= 1, whether the k-CNF condition holds, and
// the mean number of clauses that `prs` resamples (none if it does not finish).
using Diagnosis =
    std::tuple<std::vector<int64_t>, double, int64_t, bool, bool, std::optional<double>>;

Diagnosis diagnose(TensorList plan, const Tensor& logits, int64_t num_samples, Seed seed);

}  // namespace cmrf::ops
