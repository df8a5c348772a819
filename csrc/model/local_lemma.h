// The quantities in the theorems on resampling.
#pragma once

#include <array>

#include "csrc/model/formula.h"

namespace cmrf {

struct LocalLemma {
  // Two of the given clauses that share a variable and can be violated together; none if extremal.
  std::optional<std::array<int, 2>> witness;
  double p = 0;  // the highest probability that independent coins violate a clause
  int d = 0;     // the most other clauses that one shares a variable with
  // All clauses have k literals and all logits are 0, no variable occurs more than 2^(k/2) / 6e
  // times, and dependent clauses share at least min(log2(degree * k), k / 2) variables.
  bool meets_k_cnf_condition = false;
};

// `logits` has an entry for every variable. Tautologies and repeats do not count.
LocalLemma examine(const Ragged& given, std::span<const double> logits);

}  // namespace cmrf
