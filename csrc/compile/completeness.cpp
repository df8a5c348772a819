// A SAT solver alone can rarely show that a circuit lacks no solution, since it has to discover the
// circuit's structure again. This proof follows that structure, and so takes about as long as the
// compiler that wrote the circuit would have taken, had it known all its choices in advance.
//
// The claim for a node is that the clauses imply it, given the literals on a path to it. A decision
// splits that into a claim for each branch, with the decided literal assumed. A branch holds if the
// clauses imply each of its literals, which unit propagation or the solver shows, and each child.
//
// There are far too many paths to take each one. But every path extends to a model of the circuit,
// and so to a solution. The components of the remaining clauses that share no variable with a node
// are therefore satisfiable whatever its variables are, and cannot bear on its claim. A claim is
// proved once for all paths that leave the node the same components and assigned variables.
#include "csrc/compile/completeness.h"

#include <algorithm>

#include "csrc/compile/node_variables.h"
#include "csrc/compile/simplify.h"
#include "csrc/compile/solver.h"
#include "csrc/compile/splitter.h"

namespace cmrf {
namespace dnnf {
namespace {

constexpr int64_t kWorkPerClaim = 100;
constexpr int64_t kSimplifyWorkPerLiteral = 1000;

// Distinct from each other and from the splitter's hashes, which scramble small numbers.
enum class Hashed : uint64_t { kNode = 1, kTrueLiteral = 2 };

Fingerprint fingerprint(Hashed kind, int32_t value) {
  const uint64_t seed = static_cast<uint64_t>(kind) << 40 | 2 * static_cast<uint64_t>(value);
  return {scramble(scramble(seed)), scramble(scramble(seed + 1))};
}

class Prover {
 public:
  Prover(int num_vars, const Ragged& clauses, const Circuit& circuit, int64_t max_bytes,
         Budget& budget)
      : circuit_(circuit),
        max_bytes_(max_bytes),
        budget_(budget),
        decisions_(decision_literals(circuit, num_vars)),
        variables_(circuit, num_vars, max_bytes, budget),
        state_(num_vars, clauses, budget),
        solver_(state_, budget),
        splitter_(clauses, state_, budget),
        component_of_(num_vars) {}

  bool run() {
    push_claims(circuit_.num_nodes() - 1, indices(state_.num_vars()));
    while (!claims_.empty()) {
      Claim claim = std::move(claims_.back());
      claims_.pop_back();
      waiting_variables_ -= std::ssize(claim.scope);
      state_.backtrack(claim.level);
      if (claim.decision != kNoDecision) {
        assume(claim.decision);
      }
      if (!std::ranges::all_of(circuit_.literals[claim.branch],
                               [&](int32_t literal) { return is_implied(literal, claim.scope); })) {
        return false;
      }
      claim_children(claim);
    }
    return true;
  }

 private:
  // That a branch is implied by the clauses, the first `level` levels of the state and `decision`.
  struct Claim {
    int32_t branch;
    int32_t decision;
    int level;
    std::vector<int32_t> scope;  // Holds the branch's open variables, and no open clause leads out.
  };

  // A path leads to a solution, so this meets no conflict.
  void assume(int32_t literal) {
    if (state_.is_open(literal)) {
      state_.assume(literal);
    }
  }

  // Also assumes the literal.
  bool is_implied(int32_t literal, std::span<const int32_t> scope) {
    budget_.spend(2);
    if (state_.is_open(literal)) {
      const int level = state_.level();
      state_.decide(negated(literal));
      if (solver_.extend(scope) != Satisfiability::kUnsatisfiable) {
        return false;
      }
      state_.backtrack(level);
      assume(literal);
    }
    return state_.is_true(literal);
  }

  // A claim is marked as proved when it is pushed, since one that fails ends the whole proof.
  void claim_children(Claim& parent) {
    if (circuit_.children[parent.branch].empty()) {
      return;
    }
    components_.clear();
    splitter_.split(parent.scope, components_);
    for (int32_t index = 0; index < std::ssize(components_); ++index) {
      for (const int32_t variable : components_[index].variables) {
        component_of_[variable] = index;
      }
    }
    last_child_of_.assign(components_.size(), -1);
    for (const int32_t child : circuit_.children[parent.branch]) {
      budget_.spend(kWorkPerClaim + 3 * std::ssize(variables_[child]));
      Fingerprint key = fingerprint(Hashed::kNode, child);
      std::vector<int32_t> scope;
      for (const int32_t variable : variables_[child]) {
        if (const int32_t literal = positive(variable); !state_.is_open(literal)) {
          key += fingerprint(Hashed::kTrueLiteral, literal + state_.is_false(literal));
        } else if (const int32_t index = component_of_[variable];
                   std::exchange(last_child_of_[index], child) != child) {
          const Component& component = components_[index];
          key += component.key;
          scope.insert(scope.end(), component.variables.begin(), component.variables.end());
        }
      }
      budget_.spend(std::ssize(scope));
      if (!proved_.find(key)) {
        proved_.insert(key, child);
        push_claims(child, std::move(scope));
      }
    }
  }

  void push_claims(int32_t node, std::vector<int32_t> scope) {
    const int32_t first = circuit_.branch_begin[node];
    const int32_t decision = decisions_[node];
    waiting_variables_ += (circuit_.branch_begin[node + 1] - first) * std::ssize(scope);
    if (decision != kNoDecision) {
      claims_.push_back({first + 1, negated(decision), state_.level(), scope});
    }
    claims_.push_back({first, decision, state_.level(), std::move(scope)});
    // The peak comes when the cache doubles.
    if (variables_.bytes() + 3 * proved_.bytes() + waiting_variables_ * int64_t{sizeof(int32_t)} >
        max_bytes_) {
      throw OutOfBudget{};
    }
  }

  const Circuit& circuit_;
  int64_t max_bytes_;
  Budget& budget_;
  std::vector<int32_t> decisions_;  // [node]
  NodeVariables variables_;
  Propagator state_;
  Solver solver_;
  Splitter splitter_;
  ComponentCache proved_;
  std::vector<Claim> claims_;
  int64_t waiting_variables_ = 0;  // in the scopes of all claims
  std::vector<Component> components_;
  std::vector<int32_t> component_of_;   // [open variable]
  std::vector<int32_t> last_child_of_;  // [component] the last one that has a variable in it
};

// Compilers drop redundant clauses first. One that stayed here could join two components, or tell
// apart paths that the circuit has merged.
Ragged without_redundancy(int num_vars, const Ragged& clauses, Budget& budget) {
  const int64_t work = kSimplifyWorkPerLiteral * std::ssize(clauses.items);
  const Ragged propagated = Propagator(num_vars, clauses, budget).residual(clauses);
  return probe_and_vivify(num_vars, remove_subsumed(num_vars, propagated, work, budget), work,
                          budget);
}

}  // namespace
}  // namespace dnnf

Completeness prove_complete(int num_vars, const Ragged& clauses, const Circuit& circuit,
                            const CompileLimits& limits, const std::function<void()>& poll) {
  dnnf::Budget budget(limits.work, poll);
  try {
    const Ragged simplified = dnnf::without_redundancy(num_vars, clauses, budget);
    return dnnf::Prover(num_vars, simplified, circuit, limits.bytes, budget).run()
               ? Completeness::kComplete
               : Completeness::kLacksSolutions;
  } catch (const dnnf::OutOfBudget&) {
    return Completeness::kUnknown;
  }
}

}  // namespace cmrf
