#pragma once

#include "csrc/methods/run/part_run.h"

namespace cmrf::methods {

// Finishes the rows whose pilot coalesces within `allowance` sweeps, or within the budget if that
// is less, and leaves the others.
Sampler piloted_cftp(PartRun& run, int allowance);

}  // namespace cmrf::methods
