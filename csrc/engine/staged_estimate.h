#pragma once

#include "csrc/base/exact_sum.h"
#include "csrc/engine/inputs.h"

namespace cmrf {

// All are [rows], on the host.
struct Estimate {
  explicit Estimate(int64_t rows) : value(rows), variance(rows) {}

  std::vector<double> value;
  std::vector<double> variance;
  std::vector<ExactSum> whole;  // to be added to the value; empty unless masks are kept apart
};

// Estimates the log-probability that independent coins with the inputs' pins satisfy `clauses`.
//
// Clauses are added in groups. The probability is the product, over the groups, of the share of
// samples of the earlier clauses that also satisfy the group.
Estimate estimate_log_share(Backend& backend, const InputsView& inputs, const Ragged& clauses,
                            const methods::Strategy& strategy, int64_t samples);

}  // namespace cmrf
