// A guess at which clauses keep the bounding chain of `cftp` from coalescing, and at how often
// samples would violate each. It treats variables as independent, and affects only speed.
#pragma once

#include "csrc/model/formula.h"

namespace cmrf {

// Clauses in the order in which to drop them: those that hinder the chain most for the samples that
// they would reject. It ends when a sample is expected to violate `most_violations` of them.
std::vector<int> order_of_dropping(const Ragged& clauses, std::span<const double> logits,
                                   double most_violations);

}  // namespace cmrf
