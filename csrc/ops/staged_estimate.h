#pragma once

#include "csrc/ops/call.h"

namespace cmrf::ops {

// Both are [rows], in double.
struct Estimate {
  Tensor value;
  Tensor variance;
};

// Estimates the log-probability that independent coins with the inputs' pins satisfy `clauses`.
//
// Clauses are added in groups. The probability is the product, over the groups, of the share of
// samples of the earlier clauses that also satisfy the group.
Estimate estimate_log_share(const Call& call, const Inputs& inputs, const Ragged& clauses,
                            const kernels::Strategy& strategy, int64_t samples);

}  // namespace cmrf::ops
