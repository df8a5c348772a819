// Samples a tree by putting the eliminated nodes back, last first. Weights do not affect its time.
//
// Given a tree of the graph without k, each arc (i, j) becomes (i, k) with the share of its weight
// that came through k. Then k picks its parent by weight, among the nodes that do not lead back to
// it. By Cayley's formula this gives each tree of the graph with k its right probability.
#pragma once

#include "kernels/trees/elimination.h"
#include "kernels/trees/tree_batch.h"

namespace cmrf::kernels {

// Item: a sample. Skips those that are done.
struct ReinsertNodes {
  struct Node {
    double
        unspent;  // a uniform number, less the shares of the nodes that its arc did not go through
    int32_t parent;
    int32_t weight;
    int32_t checked_for;
    bool avoids_k;
  };

  TreeBatch batch;
  FillView fill;
  void* factors;
  Key key;
  Node* nodes;           // [item, place]
  int32_t* parent_arcs;  // [item, node]
  static constexpr int columns = 1;

  CMRF_INLINE int items() const { return batch.items(); }
  CMRF_INLINE int64_t column_work() const { return 16 * int64_t{fill.num_links}; }
  CMRF_INLINE int root() const { return batch.rows.graph.num_nodes - 1; }

  template <int kSpan>
  CMRF_INLINE void apply(int item, int /*begin*/, int /*count*/) const {
    const int num_nodes = batch.rows.graph.num_nodes;
    const Factors<double> f(factors, batch.row(item), num_nodes, fill);
    Node* tree = nodes + int64_t{item} * num_nodes;
    int32_t* parent_arc = parent_arcs + int64_t{item} * num_nodes;
    SampleRandomness random = batch.randomness(key, item);
    while (batch.states[item].todo != 0) {
      for (int k = root() - 1; k >= 0; --k) {
        reinsert(f, tree, k, random);
      }
      if (choose_arcs(tree, batch.row(item), parent_arc, random)) {
        batch.write(item, parent_arc);
      }
    }
  }

  CMRF_INLINE void reinsert(const Factors<double>& f, Node* tree, int k,
                            SampleRandomness& random) const {
    const int begin = fill.link_begin[k];
    const int end = fill.link_begin[k + 1];
    bool has_children = false;
    for (int a = begin; a < end && fill.later[a] != root(); ++a) {
      Node& node = tree[fill.later[a]];
      const int b = fill.seek(k, node.parent, begin);
      if (b < end && fill.later[b] == node.parent) {
        node.unspent -=
            (f.weight[2 * a + 1] * f.weight[2 * b] * f.inverse[k] / f.weight[node.weight]).plain();
        if (node.unspent < 0) {
          node = {random.uniform(), k, 2 * a + 1, -1, false};
          has_children = true;
        }
      }
    }
    const int link = choose(begin, end, random, [&](int b) CMRF_LAMBDA {
      return !has_children || avoids(tree, fill.later[b], k) ? f.weight[2 * b] : Scaled<double>{};
    });
    tree[k] = {random.uniform(), fill.later[link], 2 * link, -1, false};
  }

  // Whether the path from `start` reaches the root and not k. Remembers that for the whole path.
  CMRF_INLINE bool avoids(Node* tree, int start, int k) const {
    int last = start;
    while (last != k && last != root() && tree[last].checked_for != k) {
      last = tree[last].parent;
    }
    const bool result = last == root() || (last != k && tree[last].avoids_k);
    for (int place = start; place != last; place = tree[place].parent) {
      tree[place].checked_for = k;
      tree[place].avoids_k = result;
    }
    return result;
  }

  // Picks among parallel arcs. Rounding may leave a pair of nodes that has none, once in 10^15.
  CMRF_INLINE bool choose_arcs(const Node* tree, int row, int32_t* parent_arc,
                               SampleRandomness& random) const {
    const GraphView& graph = batch.rows.graph;
    for (int place = 0; place < root(); ++place) {
      const int node = fill.node[place];
      parent_arc[node] = choose(graph.arc_begin[node], graph.arc_begin[node + 1], random,
                                [&](int arc) CMRF_LAMBDA {
                                  return fill.weight_of[arc] == tree[place].weight
                                             ? Scaled<double>::exp(batch.rows.logit(row, arc))
                                             : Scaled<double>{};
                                });
      if (parent_arc[node] < 0) {
        return false;
      }
    }
    return true;
  }

  // An index in proportion to its weight, or -1 if all are 0.
  template <class Weight>
  static CMRF_INLINE int choose(int begin, int end, SampleRandomness& random, Weight weight) {
    Scaled<double> total;
    for (int index = begin; index < end; ++index) {
      total = total + weight(index);
    }
    int chosen = -1;
    double left = random.uniform();
    for (int index = begin; index < end && left >= 0; ++index) {
      if (const Scaled<double> own = weight(index); !own.is_zero()) {
        chosen = index;
        left -= (own / total).plain();
      }
    }
    return chosen;
  }
};

}  // namespace cmrf::kernels
