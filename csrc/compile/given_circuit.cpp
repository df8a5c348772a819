#include "csrc/compile/given_circuit.h"

#include <algorithm>
#include <map>

#include "csrc/base/interrupt.h"
#include "csrc/base/text.h"
#include "csrc/compile/completeness.h"
#include "csrc/model/simplify.h"
#include "csrc/model/upward_sets.h"

namespace cmrf {
namespace {

constexpr const char* kWithoutProof =
    "; Constraints.from_circuit takes the circuit itself as the rules";

// One of the normalized `clauses` that some model of the circuit violates. A node's set holds the
// clauses, of one block, that all of its models satisfy.
std::optional<std::vector<Literal>> find_violable_clause(int num_vars, const Ragged& clauses,
                                                         const Circuit& circuit) {
  UpwardSets sets(circuit, num_vars);
  for (int first = 0; first < clauses.size(); first += UpwardSets::kSize) {
    const int count = std::min(UpwardSets::kSize, clauses.size() - first);
    std::map<Literal, UpwardSets::Set> holding;
    for (int j = 0; j < count; ++j) {
      for (const Literal literal : clauses[first + j]) {
        holding[literal].set(j);
      }
    }
    for (const auto& [literal, set] : holding) {
      sets.give(literal, set);
    }
    const UpwardSets::Set satisfied = sets.carry_up(std::bit_and());
    for (int j = 0; j < count; ++j) {
      if (!satisfied[j]) {
        return std::vector(clauses[first + j].begin(), clauses[first + j].end());
      }
    }
    poll_interrupt();
  }
  return std::nullopt;
}

// Each node gets a hidden variable, which implies the literals and children of the branch that its
// decision selects. A choice without a decision literal gets another one to select with. With the
// root's variable true, the others can be set just where the circuit holds.
Formula as_clauses(const Circuit& circuit, int num_vars) {
  const int64_t edges = std::ssize(circuit.literals.items) + std::ssize(circuit.children.items);
  require(num_vars + 2 * int64_t{circuit.num_nodes()} <= kMaxVariables && 3 * edges < kMaxLiterals,
          "a circuit of ", circuit.num_nodes(), " nodes and ", edges,
          " edges is past the limits of ", (kMaxVariables - num_vars) / 2, " nodes and ",
          kMaxLiterals / 3, " edges");
  Formula formula{.num_vars = num_vars, .num_hidden = circuit.num_nodes()};
  const auto holds = [&](int32_t node) { return positive(num_vars + node); };
  const std::vector<int32_t> decisions = decision_literals(circuit, num_vars);
  for (int32_t node = 0; node < circuit.num_nodes(); ++node) {
    std::vector<Literal> unless{negated(holds(node))};
    if (circuit.is_choice(node)) {
      unless.push_back(decisions[node] != kNoDecision ? negated(decisions[node])
                                                      : positive(num_vars + formula.num_hidden++));
    }
    const auto imply = [&](Literal literal) {
      if (literal != negated(unless.back())) {
        formula.clauses.items.push_back(literal);
        formula.clauses.push_back(unless);
      }
    };
    for (int b = circuit.branch_begin[node]; b < circuit.branch_begin[node + 1]; ++b) {
      std::ranges::for_each(circuit.literals[b], imply);
      std::ranges::for_each(circuit.children[b], imply, holds);
      unless.back() = negated(unless.back());
    }
  }
  formula.clauses.push_back(std::array{holds(circuit.num_nodes() - 1)});
  return formula;
}

}  // namespace

void attach_circuit(Formula& formula, Circuit circuit, const std::string& source,
                    const CompileLimits& limits) {
  require(formula.num_hidden == 0,
          "a circuit cannot be attached to constraints with hidden variables; "
          "read the file with projection off, and without XORs of more than 4 literals",
          kWithoutProof);
  require(
      !find_undecided_choice(circuit, formula.num_vars), source,
      " is an SDD, and only a decision-DNNF can be proved to have all solutions of the constraints",
      kWithoutProof);
  const Ragged clauses = normalized(formula.clauses);
  if (const auto clause = find_violable_clause(formula.num_vars, clauses, circuit)) {
    reject(source,
           " is not a circuit of these constraints: it has a model that violates the clause ",
           describe_clause(*clause), kWithoutProof);
  }
  const Completeness verdict =
      prove_complete(formula.num_vars, clauses, circuit, limits, poll_interrupt);
  require(verdict != Completeness::kLacksSolutions, source,
          " is damaged or not a circuit of these constraints: it lacks some of their solutions",
          kWithoutProof);
  require(verdict == Completeness::kComplete, "proving that ", source,
          " has all solutions of these constraints is past the compiler's limits", kWithoutProof);
  formula.circuit = std::move(circuit);
}

Formula formula_of_circuit(Circuit circuit, int num_vars) {
  Formula formula = as_clauses(circuit, num_vars);
  formula.circuit = std::move(circuit);
  return formula;
}

bool fits_clauses(const Formula& formula, const Circuit& circuit) {
  if (formula.num_hidden > 0) {
    validate_structure(circuit, formula.num_vars);
    const Formula stated = as_clauses(circuit, formula.num_vars);
    return stated.num_hidden == formula.num_hidden &&
           stated.clauses.begin == formula.clauses.begin &&
           stated.clauses.items == formula.clauses.items;
  }
  validate(circuit, formula.num_vars);
  return !find_violable_clause(formula.num_vars, normalized(formula.clauses), circuit);
}

}  // namespace cmrf
