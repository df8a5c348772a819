#pragma once

#include <cstdint>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

// A tree decomposition of a formula's primal graph, as a source of branching orders.
class Decomposition {
 public:
  // The variables that elimination has not reached after `work` share one bag.
  Decomposition(int num_vars, const Ragged& clauses, int64_t work, Budget& budget);

  // The size of the largest bag.
  int width() const;

  // A rank for each variable, such that deciding the lowest first splits the formula along the
  // tree. Ranks grow with the distance from the central bag, which keeps the circuit small, but
  // takes quadratic time on a deep tree. So deep and narrow parts are halved again and again.
  std::vector<int32_t> ranks(Budget& budget) const;

 private:
  int num_vars_;
  Ragged bags_;  // A variable with too many neighbours to eliminate is in none, and ranks first.
  Ragged tree_;  // [bag], its adjacent bags
};

}  // namespace cmrf::dnnf
