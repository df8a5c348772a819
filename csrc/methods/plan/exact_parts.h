#pragma once

#include "csrc/methods/plan/plan.h"

namespace cmrf {

// The circuits that answer exactly for some or all of a plan's parts.
struct ExactParts {
  std::vector<const kernels::CircuitView*> circuits;
  std::vector<int> other_parts;
  bool is_complete = false;
};

ExactParts find_circuits(const DevicePlan& plan, Effort effort);

// What `method` allows. Throws RowFailure if a part needs a circuit and has none.
ExactParts exact_parts(const DevicePlan& plan, const methods::Method& method);

}  // namespace cmrf
