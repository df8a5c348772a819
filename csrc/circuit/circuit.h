#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "csrc/ragged.h"

namespace cmrf {

// A decision-DNNF. A node is a disjunction of one or two mutually exclusive branches, and a branch
// is a conjunction of literals and child nodes over disjoint variables. It is not smoothed: a
// variable that a path leaves out is free. Children come before parents, the root is last, every
// node is reachable from the root, and no node or branch is false.
struct Circuit {
  std::vector<int32_t> branch_begin{0};  // [nodes + 1]
  Ragged literals;                       // [branch]
  Ragged children;                       // [branch]

  int num_nodes() const { return static_cast<int>(branch_begin.size()) - 1; }

  // Makes a node of the branches added since the last one, and returns it.
  int32_t end_node() {
    branch_begin.push_back(literals.size());
    return num_nodes() - 1;
  }
};

// Throws std::invalid_argument unless the arrays are well formed, every branch is decomposable, and
// the two branches of each node hold opposite literals. A circuit compiled with hidden variables
// may lack those: its branches can exclude each other through a hidden decision.
void validate(const Circuit& circuit, int num_vars);

// A variable that occurs in two parts of one branch of a node.
struct Overlap {
  int32_t node;
  int32_t variable;
};

// Needs all indices in range, and children before parents.
std::optional<Overlap> find_overlap(const Circuit& circuit);

}  // namespace cmrf
