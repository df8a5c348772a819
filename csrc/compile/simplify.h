// Rewrites that keep a formula's solutions. Each stops early, with a correct result, once it has
// spent `work`. A fixed variable stays as a unit clause, and a refuted formula is one empty clause.
#pragma once

#include <cstdint>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

// Drops each clause of three or more literals that contains another clause.
Ragged remove_subsumed(int num_vars, const Ragged& clauses, int64_t work, Budget& budget);

// Fixes the literals whose negation fails by propagation. Then drops the clauses, and the literals
// of clauses, that propagation over the other clauses shows to be redundant.
Ragged probe_and_vivify(int num_vars, const Ragged& clauses, int64_t work, Budget& budget);

// Fixes the literals that hold in every solution.
Ragged fix_backbone(int num_vars, const Ragged& clauses, int64_t work, Budget& budget);

}  // namespace cmrf::dnnf
