// Replaces the logits of a graph by moderate ones with the same law of trees.
//
// Edmonds' algorithm for the heaviest tree finds nested sets of nodes. Each set has a price, which
// is the best that an arc out of it still offers, and which is then taken off all arcs out of it.
// So a tree weighs what is left of its arcs, plus each set's price for each arc that leaves that
// set.
//
// Every tree leaves every set at least once, and a single node exactly once. That share is common
// to all trees, and holds the masks that they cannot avoid. All other terms are 0 or negative, and
// in the heaviest tree all are 0. A term that is far enough below 0 therefore rules a tree out
// whatever its size, and may be raised to a floor. The terms are found with exact sums.
#pragma once

#include "csrc/base/exact_sum.h"
#include "kernels/trees/graph_view.h"

namespace cmrf {

// Reads one row of logits for the edges, and writes logits for the arcs. Returns how much more each
// likely tree weighed before. The graph is on the host, and its finite logits must hold a tree.
ExactSum remove_masks(const kernels::GraphView& graph, const double* edge_logits,
                      double* arc_logits);

}  // namespace cmrf
