#include "csrc/methods/trees/tree_masks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "csrc/base/interrupt.h"
#include "csrc/base/ragged.h"

namespace cmrf {
namespace {

using kernels::GraphView;

// All trees with a term below this, taken together, are less likely than the smallest double.
double floor_of(const GraphView& graph) {
  constexpr double kUnderflow = 750;
  double log_trees = 0;
  for (int node = 0; node < graph.num_nodes; ++node) {
    log_trees += std::log(std::max(graph.arc_begin[node + 1] - graph.arc_begin[node], 1));
  }
  return -std::ceil(kUnderflow + log_trees);
}

// The sum of some sets' prices, as they are and with each raised to the floor.
struct Prices {
  ExactSum exact;
  double floored = 0;
};

// Merging moves the smaller set into the larger, so all takes time m log^2 n for m arcs.
class Contraction {
 public:
  Contraction(const GraphView& graph, const double* edge_logits, double* arc_logits)
      : graph_(graph),
        edge_logits_(edge_logits),
        arc_logits_(arc_logits),
        floor_(floor_of(graph)),
        nodes_(graph.num_nodes),
        sets_(graph.num_nodes),
        tail_(graph.num_arcs),
        best_first_(graph.num_arcs) {
    std::iota(best_first_.begin(), best_first_.end(), 0);
    for (int node = 0; node < graph.num_nodes; ++node) {
      const int begin = graph.arc_begin[node];
      const int end = graph.arc_begin[node + 1];
      std::fill(tail_.begin() + begin, tail_.begin() + end, node);
      std::stable_sort(best_first_.begin() + begin, best_first_.begin() + end,
                       [&](int a, int b) { return logit(a) > logit(b); });
      nodes_[node] = {.set = node, .next = begin};
      sets_[node].members = {node};
    }
    touching_ = Ragged::grouped(graph.num_nodes, [&](auto add) {
      for (int arc = 0; arc < graph.num_arcs; ++arc) {
        add(tail_[arc], arc);
        add(graph.head[arc], arc);
      }
    });
    for (int node = 0; node < graph.num_nodes; ++node) {
      offer(node);
    }
    sets_[graph.root].state = State::kLeadsToRoot;
  }

  ExactSum run() {
    for (int node = 0; node < graph_.num_nodes; ++node) {
      lead_to_root(nodes_[node].set);
    }
    for (int arc = 0; arc < graph_.num_arcs; ++arc) {
      if (!stays_inside(arc)) {
        settle(arc);
      }
    }
    return common_;
  }

 private:
  enum class State : uint8_t { kNew, kOnPath, kLeadsToRoot };

  struct Node {
    int set = 0;
    int next = 0;    // in best_first_: the arcs before it lead into the node's own set
    Prices paid;     // by its arcs, less the `paid` of its set
    ExactSum offer;  // the next arc's logit, less `paid`
  };

  struct Set {
    std::vector<int> members;
    std::vector<int> heap;  // of members, by their offers
    Prices paid;
    State state = State::kNew;
  };

  double logit(int arc) const { return edge_logits_[graph_.edge[arc]]; }
  int next_arc(int node) const { return best_first_[nodes_[node].next]; }
  bool stays_inside(int arc) const {
    return nodes_[tail_[arc]].set == nodes_[graph_.head[arc]].set;
  }

  // Orders a heap of nodes.
  struct OffersLess {
    const std::vector<Node>& nodes;
    bool operator()(int a, int b) const { return (nodes[a].offer - nodes[b].offer).rounded() < 0; }
  };

  // Puts a node in its set's heap, unless it has no way out.
  void offer(int node) {
    Node& own = nodes_[node];
    const int end = graph_.arc_begin[node + 1];
    while (own.next < end && stays_inside(next_arc(node))) {
      ++own.next;
    }
    if (own.next < end && std::isfinite(logit(next_arc(node)))) {
      own.offer = ExactSum(logit(next_arc(node))) - own.paid.exact;
      std::vector<int>& heap = sets_[own.set].heap;
      heap.push_back(node);
      std::ranges::push_heap(heap, OffersLess{nodes_});
    }
  }

  // Charges a set its price, and returns the set that its best arc leads to.
  int leave(Set& set) {
    while (stays_inside(next_arc(set.heap.front()))) {
      std::ranges::pop_heap(set.heap, OffersLess{nodes_});
      const int stale = set.heap.back();
      set.heap.pop_back();
      offer(stale);
    }
    const ExactSum price = nodes_[set.heap.front()].offer - set.paid.exact;
    const double floored = set.members.size() > 1 ? std::max(price.rounded(), floor_) : 0;
    set.paid.exact += price;
    set.paid.floored += floored;
    common_ += price - ExactSum(floored);
    return nodes_[graph_.head[next_arc(set.heap.front())]].set;
  }

  // Follows the best arcs, and makes one set of each cycle on the way.
  void lead_to_root(int set) {
    std::vector<int> path;
    while (sets_[set].state != State::kLeadsToRoot) {
      poll_interrupt();
      sets_[set].state = State::kOnPath;
      path.push_back(set);
      const int next = set = leave(sets_[set]);
      if (sets_[next].state == State::kOnPath) {
        for (; path.back() != next; path.pop_back()) {
          set = merge(set, path.back());
        }
        path.pop_back();
      }
    }
    for (const int passed : path) {
      sets_[passed].state = State::kLeadsToRoot;
    }
  }

  int merge(int small, int large) {
    if (sets_[small].members.size() > sets_[large].members.size()) {
      std::swap(small, large);
    }
    Set& from = sets_[small];
    Set& to = sets_[large];
    for (const int node : from.members) {
      for (const int arc : touching_[node]) {
        if (nodes_[tail_[arc]].set == large || nodes_[graph_.head[arc]].set == large) {
          settle(arc);
        }
      }
    }
    for (const int node : from.members) {
      nodes_[node].set = large;
      nodes_[node].paid.exact += from.paid.exact - to.paid.exact;
      nodes_[node].paid.floored += from.paid.floored - to.paid.floored;
      to.members.push_back(node);
    }
    for (const int node : from.heap) {
      offer(node);
    }
    from = {};
    return large;
  }

  // Writes the logit of an arc that leaves no further set.
  void settle(int arc) const {
    const Node& node = nodes_[tail_[arc]];
    const Prices& shared = sets_[node.set].paid;
    const double left = (ExactSum(logit(arc)) - node.paid.exact - shared.exact).rounded();
    arc_logits_[arc] = std::isinf(logit(arc))
                           ? logit(arc)
                           : std::max(left, floor_) + node.paid.floored + shared.floored;
  }

  const GraphView& graph_;
  const double* edge_logits_;
  double* arc_logits_;
  double floor_;
  std::vector<Node> nodes_;
  std::vector<Set> sets_;
  std::vector<int> tail_;        // [arc]
  std::vector<int> best_first_;  // each node's arcs, by falling logit
  Ragged touching_;              // [node] the arcs that leave or enter it
  ExactSum common_;
};

}  // namespace

ExactSum remove_masks(const GraphView& graph, const double* edge_logits, double* arc_logits) {
  if (std::any_of(edge_logits, edge_logits + graph.num_edges, kernels::is_mask)) {
    return Contraction(graph, edge_logits, arc_logits).run();
  }
  std::transform(graph.edge, graph.edge + graph.num_arcs, arc_logits,
                 [&](int edge) { return edge_logits[edge]; });
  return {};
}

}  // namespace cmrf
