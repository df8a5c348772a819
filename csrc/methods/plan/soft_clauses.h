// Two ways to turn soft clauses into hard ones. Both add columns right after the shown variables.
#pragma once

#include "csrc/methods/plan/plan.h"

namespace cmrf {

// For sampling. A soft clause (l1 ... lk) whose violation has the weight w gets two helpers, each 1
// with probability exp(-|w|) for one sign of w and pinned to 1 for the other:
//   w < 0   the clause (l1 ... lk a)
//   w > 0   a reward w for "not l1", which the clauses (l1 -li b) take back unless all li are false
// All helpers a come first, and then all b. A change of sign leaves the plan alone.
HardFormula with_helper_columns(const Formula& formula);

// For exact moments. Each soft clause gets a column that is 1 exactly where it is violated, so the
// columns are the features. Such columns freeze a Markov chain, and only suit a circuit.
HardFormula with_feature_columns(const Formula& formula);

}  // namespace cmrf
