#pragma once

#include "csrc/methods/run/resampler.h"

namespace cmrf::methods {

Resampler prs_resampler(PartRun& run);

// Serves the rows whose pilot finishes within `allowance` rounds. It may leave some of their lanes
// unfinished: the result of `prs` is independent of its running time, so another method may take
// those over without bias. `is_first` says that no other method has been tried yet.
Sampler piloted_prs(PartRun& run, int allowance, bool is_first);

}  // namespace cmrf::methods
