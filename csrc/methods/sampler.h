// The entry points of the torch-free core.
#pragma once

#include "csrc/methods/problem.h"
#include "kernels/backend.h"

namespace cmrf::methods {

// Hands every chunk of the batch to `sink`, or throws RowFailure. The samples are a function of the
// problem and the strategy alone. A sink that keeps planes wider than the formula gives their
// width.
Statistics sample(Backend& backend, const Problem& problem, const Strategy& strategy,
                  const Sink& sink, int sink_columns = 0);

// Writes, as [rows, columns] bools, the pins together with what unit propagation derives from them.
void propagate_pins(Backend& backend, const Problem& problem, uint8_t* pinned_true,
                    uint8_t* pinned_false);

}  // namespace cmrf::methods
