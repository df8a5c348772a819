#include "csrc/formula/given_circuit.h"

#include <algorithm>
#include <bitset>

#include "csrc/formula/simplify.h"
#include "csrc/text.h"

namespace cmrf {
namespace {

// One bit for each clause of a block.
using ClauseSet = std::bitset<512>;

// The clauses for which the circuit has a model that uses none of the clause's literals.
ClauseSet violable(const Circuit& circuit, const std::vector<ClauseSet>& holding) {
  std::vector<ClauseSet> has_model(circuit.num_nodes());
  for (int node = 0; node < circuit.num_nodes(); ++node) {
    for (int branch = circuit.branch_begin[node]; branch < circuit.branch_begin[node + 1];
         ++branch) {
      ClauseSet open = ~ClauseSet();
      for (const Literal literal : circuit.literals[branch]) {
        open &= ~holding[literal];
      }
      for (const int child : circuit.children[branch]) {
        open &= has_model[child];
      }
      has_model[node] |= open;
    }
  }
  return has_model.back();
}

}  // namespace

void attach_circuit(Formula& formula, Circuit circuit, const std::string& source) {
  require(formula.num_hidden == 0,
          "a circuit cannot be attached to constraints with hidden variables; "
          "read the file with projection off, and without XORs of more than 4 literals");
  const Ragged clauses = normalized(formula.clauses);
  const auto block = static_cast<int>(ClauseSet().size());
  std::vector<ClauseSet> holding(2 * static_cast<size_t>(formula.num_vars));
  for (int first = 0; first < clauses.size(); first += block) {
    const int count = std::min(block, clauses.size() - first);
    std::ranges::fill(holding, ClauseSet());
    for (int j = 0; j < count; ++j) {
      for (const Literal literal : clauses[first + j]) {
        holding[literal].set(j);
      }
    }
    const ClauseSet violated = violable(circuit, holding);
    for (int j = 0; j < count; ++j) {
      if (violated[j]) {
        reject(source,
               " is not a circuit of these constraints: it has a model that violates the clause ",
               describe_clause(clauses[first + j]));
      }
    }
  }
  formula.circuit = std::move(circuit);
}

}  // namespace cmrf
