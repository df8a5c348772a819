// Rewrites on the graph of the implications that binary clauses make between literals.
#pragma once

#include <cstdint>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

// Replaces the literals on each cycle of binary implications by the one of the lowest variable.
// `images` holds literals of `clauses`, and undergoes the same replacement.
Ragged merge_equivalent(int num_vars, const Ragged& clauses, std::vector<int32_t>& images,
                        Budget& budget);

// Drops repeated binary clauses, and those that a path of others implies, for at most `work`.
Ragged remove_transitive(int num_vars, const Ragged& clauses, int64_t work, Budget& budget);

}  // namespace cmrf::dnnf
