// The host's side of the tree kernels. In every row, each node must have a path to the root.
#pragma once

#include <vector>

#include "csrc/methods/problem.h"
#include "kernels/backend.h"

namespace cmrf {
class TreeGraph;
}

namespace cmrf::methods {

struct EliminationPlan {
  FillView view;
  const std::vector<int32_t>& link_begin;  // on the host
};

struct TreeProblem {
  GraphView graph;
  LogitsView logits;  // [rows, edges or arcs], with masks already removed
  int64_t rows = 0;
  const TreeGraph& plan;
};

inline constexpr int kMaxTreeBudget = 1 << 16;

enum class TreeMethod : uint8_t { kWilsonFirst, kWilson, kElimination };

// Sets the edges of each tree in [samples, rows, edges] bools that are zero before. Cycle popping
// gets `budget` steps a node, and throws RowFailure past that if it is the only method.
void sample_trees(Backend& backend, const TreeProblem& problem, int64_t samples, TreeMethod method,
                  int budget, Key key, uint8_t* trees);

// Writes out[row].
void tree_log_partition(Backend& backend, const TreeProblem& problem, double* out);

// Writes out[row, edge]: the marginals, or if there is a direction, their derivative along it.
void tree_marginals(Backend& backend, const TreeProblem& problem, const double* direction,
                    double* out);

}  // namespace cmrf::methods
