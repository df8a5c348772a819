#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "csrc/base/ragged.h"

namespace cmrf {

inline constexpr int64_t kMaxVariables = int64_t{1} << 26;

// A deterministic DNNF. A node is a disjunction of one or two mutually exclusive branches, and a
// branch is a conjunction of literals and child nodes over disjoint variables. It is not smoothed:
// a variable that a path leaves out is free. Children come before parents, the root is last, every
// node is reachable from the root, and no node or branch is false.
struct Circuit {
  std::vector<int32_t> branch_begin{0};  // [nodes + 1]
  Ragged literals;                       // [branch]
  Ragged children;                       // [branch]

  int num_nodes() const { return static_cast<int>(branch_begin.size()) - 1; }
  bool is_choice(int32_t node) const { return branch_begin[node + 1] - branch_begin[node] == 2; }

  // Makes a node of the branches added since the last one, and returns it.
  int32_t end_node() {
    branch_begin.push_back(literals.size());
    return num_nodes() - 1;
  }
};

// Throws std::invalid_argument unless the arrays are well formed and every branch is decomposable.
void validate_structure(const Circuit& circuit, int num_vars);

// The same, and also unless it is a decision-DNNF.
void validate(const Circuit& circuit, int num_vars);

inline constexpr int32_t kNoDecision = -1;

// For each node, a literal that its first branch holds and its second negates,
// or kNoDecision. Two branches without one exclude each other in a way that does not show: through
// a hidden variable that the compiler decided, or as the elements of an SDD.
std::vector<int32_t> decision_literals(const Circuit& circuit, int num_vars);

// A node with two branches and no decision literal. A decision-DNNF has none.
std::optional<int32_t> find_undecided_choice(const Circuit& circuit, int num_vars);

// A variable that occurs in two parts of one branch of a node.
struct Overlap {
  int32_t node;
  int32_t variable;
};

// Needs all indices in range, and children before parents.
std::optional<Overlap> find_overlap(const Circuit& circuit);

}  // namespace cmrf
