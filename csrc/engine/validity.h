// Whether given assignments of the shown variables satisfy the constraints.
#pragma once

#include "csrc/engine/inputs.h"

namespace cmrf {

// `x` holds [samples, rows, variables] bools. Writes to [samples, rows] bools whether each
// assignment is invalid, and adds the features to [rows, features] `counts` unless that is null.
// All three are on the device.
void check_assignments(Backend& backend, const DeviceModel& model, const uint8_t* x,
                       const kernels::Batch& batch, uint8_t* invalid, int64_t* counts = nullptr);

// The first clause that an assignment on the host breaks, whatever the hidden variables are.
std::optional<int> first_broken_clause(const Formula& formula, const uint8_t* assignment);

}  // namespace cmrf
