// A decision-DNNF as the kernels read it.
//
// A node is a choice between two exclusive branches, or has only one. A branch is a conjunction of
// literals and of nodes over disjoint variables. A variable that a path leaves out is free.
#pragma once

#include "kernels/formula_view.h"

namespace cmrf::kernels {

struct CircuitView {
  int num_vars = 0;
  const int32_t* column = nullptr;  // [num_vars] each variable's index in the whole problem
  int64_t size = 0;                 // comparable to PartView::size: the work of one pass

  // Nodes are sorted by level, and their children are in lower levels. The root is last.
  int num_nodes = 0;
  int num_levels = 0;
  const int32_t* level_begin = nullptr;   // [num_levels + 1]
  const int32_t* branch_begin = nullptr;  // [num_nodes + 1]

  ClauseView literals;  // [branch]
  ClauseView children;  // [branch]
  ClauseView parents;   // [node] the branches that hold it
  ClauseView holders;   // [literal] likewise

  // A sample has a coin for each variable, and then one for each node: 1 takes its first branch.
  CMRF_INLINE int num_coins() const { return num_vars + num_nodes; }
  CMRF_INLINE int root() const { return num_nodes - 1; }
  CMRF_INLINE bool is_choice(int node) const {
    return branch_begin[node + 1] - branch_begin[node] == 2;
  }
};

}  // namespace cmrf::kernels
