#pragma once

#include "csrc/methods/run/part_run.h"

namespace cmrf::methods {

// Finishes all lanes from the part's circuit, which it compiles on first use. If the circuit is
// past the compiler's limits, it finishes none.
Sampler circuit_if_possible(PartRun& run);

}  // namespace cmrf::methods
