// Spanning trees, with P(tree) proportional to exp(the sum of its edges' logits).
//
// Logits are [E], or [..., E] for a law in each row. A logit of -infinity removes its edge.
// Parallel edges and self-loops are fine. A graph without a tree is an UnsatisfiableError.
#pragma once

#include <cmrf/constraints.h>

namespace cmrf {

struct Graph {
  /// [2, E], with each edge once.
  at::Tensor edge_index;
  /// By default, one more than the highest node in an edge.
  std::optional<int64_t> num_nodes = std::nullopt;
  /// With a root, edges are directed: from a child in row 0 to its parent in row 1.
  std::optional<int64_t> root = std::nullopt;
};

struct TreeOptions {
  /// "auto", "wilson" or "elimination". All are exact.
  std::string method = "auto";
  std::optional<int64_t> seed = std::nullopt;
  /// The steps for each node after which cycle popping gives up.
  std::optional<int64_t> budget = std::nullopt;
};

/// Bool [num_samples, ..., E].
CMRF_API at::Tensor sample_spanning_trees(const Graph& graph, const at::Tensor& logits,
                                          int64_t num_samples, const TreeOptions& options = {});

// These are exact and differentiable.

CMRF_API at::Tensor spanning_tree_log_partition(const Graph& graph, const at::Tensor& logits);
CMRF_API at::Tensor spanning_tree_marginals(const Graph& graph, const at::Tensor& logits);

/// The negative log-likelihood of each tree in `data` [..., E]. Anything but a tree is an error.
CMRF_API at::Tensor spanning_tree_nll(const Graph& graph, const at::Tensor& logits,
                                      const at::Tensor& data);

}  // namespace cmrf
