// The formulas of graph problems.
#pragma once

#include "csrc/model/formula.h"

namespace cmrf {

// Edge e goes from tails[e] to heads[e].
struct Edges {
  std::span<const int64_t> tails;
  std::span<const int64_t> heads;
};

// Throws unless all ends are below `num_nodes`. Messages call the edges `name`.
void check_edges(const Edges& edges, int64_t num_nodes, const char* name);

// For each edge, the clause that its ends are not both 1.
Ragged not_both_clauses(const Edges& edges, int64_t num_nodes, const char* name);

// A variable for each edge, 1 if it points from tail to head, and a clause for each node. Throws
// UnsatisfiableError if a component is a tree.
Formula sink_free_orientations(const Edges& edges, int64_t num_nodes);

}  // namespace cmrf
