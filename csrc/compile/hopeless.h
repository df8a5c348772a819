#pragma once

#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

// Whether the formula is wide in a way that neither propagation nor a few decisions can cure, like
// a random formula or a large grid. Takes near-linear time, and errs towards "no".
bool looks_hopeless(const Ragged& clauses, const std::vector<bool>& hidden, Budget& budget);

}  // namespace cmrf::dnnf
