// Greedy vertex elimination on a formula's primal graph. Eliminating a vertex joins its neighbours
// pairwise, and the vertex with those neighbours is a bag of a tree decomposition.
#pragma once

#include <cstdint>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

using Graph = std::vector<std::vector<int32_t>>;

struct Elimination {
  std::vector<int32_t> order;
  Ragged neighbors;           // [position in `order`], at the time of elimination
  std::vector<int32_t> core;  // The vertices that were not eliminated.
};

// Joins the variables that share a clause, except for those `left_out`.
Graph primal_graph(const Ragged& clauses, const std::vector<bool>& left_out, Budget& budget);

// Takes the vertex that adds the fewest edges per neighbour, until none is left or `work` is spent.
Elimination eliminate_by_fill(Graph graph, int64_t work, Budget& budget);

// Takes the vertex with the fewest neighbours while it has at most `max_degree`. Returns one
// connected piece of the core, or nothing once `work` is spent.
std::vector<int32_t> core_beyond_degree(Graph graph, int max_degree, int64_t work, Budget& budget);

}  // namespace cmrf::dnnf
