#include "csrc/compile/satisfiability.h"

#include "csrc/compile/solver.h"

namespace cmrf {

Satisfiability solve(int num_vars, const Ragged& clauses, std::span<const int32_t> assumptions,
                     int64_t work, const std::function<void()>& poll) {
  dnnf::Budget budget(work, poll);
  try {
    dnnf::Propagator state(num_vars, clauses, budget);
    for (const int32_t literal : assumptions) {
      state.add({&literal, 1});
    }
    return dnnf::Solver(state, budget).extend(dnnf::indices(num_vars));
  } catch (const dnnf::OutOfBudget&) {
    return Satisfiability::kUnknown;
  }
}

}  // namespace cmrf
