#pragma once

#include "csrc/engine/staged_estimate.h"

namespace cmrf {

// A sum over the parts: exact for those with a circuit, and estimated for the others with about
// `samples` in each stage. The variance is 0 only if all are exact. Throws RowFailure.
Estimate estimate_log_partition(Backend& backend, const InputsView& inputs,
                                const methods::Strategy& strategy, int64_t samples);

}  // namespace cmrf
