#include "csrc/circuit/definability.h"

#include <algorithm>
#include <array>

#include "csrc/circuit/cnf.h"
#include "csrc/circuit/propagator.h"
#include "csrc/circuit/solver.h"

namespace cmrf::dnnf {
namespace {

// Whether the clauses `gate`, which all hold `output`, never leave it both values: that is, whether
// they are unsatisfiable without it. `local` is scratch space, all -1 between calls.
bool is_gate(const Ragged& clauses, const std::vector<int32_t>& gate, int32_t output,
             std::vector<int32_t>& local, Budget& budget) {
  constexpr int64_t kWorkPerLiteral = 1000;
  Ragged conditions;
  std::vector<int32_t> inputs;
  for (const int32_t c : gate) {
    for (const int32_t literal : clauses[c]) {
      const int32_t variable = variable_of(literal);
      if (variable == output) {
        continue;
      }
      if (local[variable] < 0) {
        local[variable] = static_cast<int32_t>(inputs.size());
        inputs.push_back(variable);
      }
      conditions.items.push_back(positive(local[variable]) | (literal & 1));
    }
    conditions.end_list();
  }
  for (const int32_t variable : inputs) {
    local[variable] = -1;
  }
  budget.spend(500);
  const int num_inputs = static_cast<int>(inputs.size());
  Propagator state(num_inputs, conditions, budget);
  return Solver(state, budget)
             .extend(indices(num_inputs), kWorkPerLiteral * std::ssize(conditions.items)) ==
         Satisfiability::kUnsatisfiable;
}

// Spreads from gates' inputs to their outputs, in time linear in the size of a circuit.
void follow_gates(const Ragged& clauses, std::vector<bool>& determined, int64_t deadline,
                  Budget& budget) {
  const int num_vars = static_cast<int>(determined.size());
  const Ragged occurrences = clauses_by_variable(num_vars, clauses);
  std::vector<int32_t> unknowns(clauses.size());
  std::vector<std::vector<int32_t>> gates(num_vars);  // The clauses with no other unknown.
  std::vector<int32_t> queue;
  std::vector<bool> queued(num_vars);
  const auto is_unknown = [&](int32_t literal) { return !determined[variable_of(literal)]; };
  const auto offer = [&](int32_t c) {
    if (unknowns[c] == 1) {
      const int32_t output = variable_of(*std::ranges::find_if(clauses[c], is_unknown));
      gates[output].push_back(c);
      if (!queued[output]) {
        queued[output] = true;
        queue.push_back(output);
      }
    }
  };
  for (int c = 0; c < clauses.size(); ++c) {
    unknowns[c] = static_cast<int32_t>(std::ranges::count_if(clauses[c], is_unknown));
    offer(c);
  }
  std::vector<int32_t> local(num_vars, -1);
  for (size_t i = 0; i < queue.size() && budget.spent() <= deadline; ++i) {
    const int32_t output = queue[i];
    queued[output] = false;
    if (is_gate(clauses, gates[output], output, local, budget)) {
      determined[output] = true;
      for (const int32_t c : occurrences[output]) {
        --unknowns[c];
        offer(c);
      }
    }
  }
}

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
    const Satisfiability differ = require(literal) && require(negation(twin(literal)))
                                      ? solver.extend(variables, work / 8)
                                      : Satisfiability::kUnsatisfiable;
    state.backtrack(0);
    if (differ == Satisfiability::kUnsatisfiable) {
      determined[variable] = true;
      state.add(std::array{negation(literal), twin(literal)});
      state.add(std::array{literal, negation(twin(literal))});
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
    budget.spend(8 * std::ssize(clauses.items));
    follow_gates(clauses, determined, budget.after(work), budget);
    compare_copies(clauses, determined, work, budget);
  }
  return determined;
}

}  // namespace cmrf::dnnf
