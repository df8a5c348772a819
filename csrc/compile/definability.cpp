#include "csrc/compile/definability.h"

#include <algorithm>
#include <array>

#include "csrc/compile/gates.h"
#include "csrc/compile/propagator.h"
#include "csrc/compile/solver.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

// Padoa's method: a variable is determined if it cannot differ between two copies of the formula
// that share the determined variables.
void compare_copies(const Ragged& clauses, std::vector<bool>& determined, int64_t work,
                    Budget& budget) {
  const int num_vars = static_cast<int>(determined.size());
  const auto is_shared = [&](int32_t literal) -> bool { return determined[variable_of(literal)]; };
  const auto twin = [&](int32_t literal) { return literal + positive(num_vars); };
  std::vector<bool> untested(num_vars);
  Ragged copies = clauses;
  for (int c = 0; c < clauses.size(); ++c) {
    if (!std::ranges::all_of(clauses[c], is_shared)) {
      for (const int32_t literal : clauses[c]) {
        copies.items.push_back(is_shared(literal) ? literal : twin(literal));
        untested[variable_of(literal)] = !is_shared(literal);
      }
      copies.end_list();
    }
  }
  if (copies.size() == clauses.size()) {
    return;
  }
  Propagator state(2 * num_vars, copies, budget);
  Solver solver(state, budget);
  const int64_t deadline = budget.after(work);
  const std::vector<int32_t> variables = indices(2 * num_vars);
  const auto require = [&](int32_t literal) {
    return state.is_open(literal) ? state.assume(literal) : state.is_true(literal);
  };
  for (int32_t variable = 0; variable < num_vars; ++variable) {
    if (state.refuted() || budget.spent() > deadline) {
      return;
    }
    if (!untested[variable]) {
      continue;
    }
    const int32_t literal = positive(variable);
    const Satisfiability differ = require(literal) && require(negated(twin(literal)))
                                      ? solver.extend(variables, work / 8)
                                      : Satisfiability::kUnsatisfiable;
    state.backtrack(0);
    if (differ == Satisfiability::kUnsatisfiable) {
      determined[variable] = true;
      state.add(std::array{negated(literal), twin(literal)});
      state.add(std::array{literal, negated(twin(literal))});
    } else if (differ == Satisfiability::kSatisfiable) {
      for (int32_t other = variable; other < num_vars; ++other) {
        if (twin(solver.witness(other)) != solver.witness(other + num_vars)) {
          untested[other] = false;
        }
      }
    }
  }
}

}  // namespace

std::vector<bool> find_determined(const Ragged& clauses, const std::vector<bool>& hidden,
                                  int64_t work, Budget& budget) {
  std::vector<bool> determined = hidden;
  determined.flip();
  if (std::ranges::count(hidden, true) > 0) {
    GateFollower gates(clauses, hidden, work, budget);
    for (int32_t variable = 0; variable < std::ssize(hidden); ++variable) {
      if (!hidden[variable]) {
        gates.add_input(variable);
      }
    }
    gates.follow();
    for (const int32_t variable : gates.order()) {
      determined[variable] = true;
    }
    compare_copies(clauses, determined, work, budget);
  }
  return determined;
}

}  // namespace cmrf::dnnf
