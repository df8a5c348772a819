// The search for a relaxation (csrc/methods/relaxation/rejection.h) of one row. It runs on the host
// with fixed keys, so its result is a function of the formula and the row, and independent of every
// sample.
#pragma once

#include "csrc/methods/problem.h"
#include "csrc/model/components.h"
#include "kernels/backend.h"

namespace cmrf {

// `row` has a logit for each column of the whole problem, infinite for a pin. The result is for the
// device of `backend`, which must outlive it. It is null if none was found within `most_cost`.
std::shared_ptr<const methods::Relaxation> find_relaxation(const Subformula& piece,
                                                           std::span<const double> row,
                                                           double most_cost,
                                                           kernels::Backend& backend);

}  // namespace cmrf
