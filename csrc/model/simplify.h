// Rewrites and properties of clauses that do not depend on the logits.
#pragma once

#include <array>
#include <optional>

#include "csrc/model/formula.h"

namespace cmrf {

// Sorts each clause, and drops repeated literals, repeated clauses and tautologies.
Ragged normalized(const Ragged& clauses);

struct Propagated {
  std::vector<int8_t> forced;  // [variable] 1, 0 or kFree
  Ragged clauses;              // normalized, with no forced variable
};

// Unit propagation. Gives nothing if it proves the clauses unsatisfiable.
std::optional<Propagated> propagate_units(int num_vars, const Ragged& clauses);

// Two normalized clauses that share a variable and can be violated together. A formula with none is
// extremal. If the search takes more than `work` steps, it gives the pair that it has got to.
std::optional<std::array<int, 2>> find_non_extremal_pair(int num_vars, const Ragged& clauses,
                                                         int64_t work = INT64_MAX);

inline bool is_extremal(int num_vars, const Ragged& clauses, int64_t work = INT64_MAX) {
  return !find_non_extremal_pair(num_vars, clauses, work);
}

}  // namespace cmrf
