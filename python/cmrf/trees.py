"""Spanning trees, with P(tree) proportional to exp(the sum of its edges' logits).

edge_index  [2, E], with each edge once. Parallel edges and self-loops are fine.
logits      [E], or [..., E] for a law in each row. A logit of -inf removes its edge.
num_nodes   By default, one more than the highest node in an edge.
root        With a root, edges are directed: from a child in row 0 to its parent in row 1.
"""

import torch
from torch import Tensor


def sample_spanning_trees(
    edge_index: Tensor,
    logits: Tensor,
    num_samples: int,
    seed: int | None = None,
    num_nodes: int | None = None,
    root: int | None = None,
    method: str = "auto",
    budget: int | None = None,
) -> Tensor:
    """Exact samples, as bool [num_samples, ..., E].

    "auto" pops cycles ("wilson") for `budget` steps a node, and then uses "elimination".
    """
    trees: Tensor = torch.ops.cmrf.sample_spanning_trees(
        edge_index, logits, num_samples, seed, num_nodes, root, method, budget
    )
    return trees


def spanning_tree_log_partition(
    edge_index: Tensor, logits: Tensor, num_nodes: int | None = None, root: int | None = None
) -> Tensor:
    """log Z of each row. Exact and differentiable."""
    log_z: Tensor = torch.ops.cmrf.spanning_tree_log_partition(edge_index, logits, num_nodes, root)
    return log_z


def spanning_tree_marginals(
    edge_index: Tensor, logits: Tensor, num_nodes: int | None = None, root: int | None = None
) -> Tensor:
    """The probability that each edge is in the tree. Exact and differentiable."""
    mean: Tensor = torch.ops.cmrf.spanning_tree_marginals(edge_index, logits, num_nodes, root)
    return mean


def spanning_tree_nll(
    edge_index: Tensor,
    logits: Tensor,
    data: Tensor,
    num_nodes: int | None = None,
    root: int | None = None,
) -> Tensor:
    """The negative log-likelihood of each tree in `data` [..., E]. A non-tree is an error."""
    nll: Tensor = torch.ops.cmrf.spanning_tree_nll(edge_index, logits, data, num_nodes, root)
    return nll
