// Rewrites and properties of clauses that do not depend on the logits.
#pragma once

#include <optional>

#include "csrc/formula/formula.h"

namespace cmrf {

// Sorts each clause, and drops repeated literals, repeated clauses and tautologies.
Ragged normalized(const Ragged& clauses);

struct Propagated {
  std::vector<int8_t> forced;  // [variable] 1, 0 or kFree
  Ragged clauses;              // normalized, with no forced variable
};

// Unit propagation. Gives nothing if it proves the clauses unsatisfiable.
std::optional<Propagated> propagate_units(int num_vars, const Ragged& clauses);

// Whether no two normalized clauses that share a variable can be violated together. The answer is
// false if finding out takes more than `work` steps.
bool is_extremal(int num_vars, const Ragged& clauses, int64_t work = INT64_MAX);

}  // namespace cmrf
