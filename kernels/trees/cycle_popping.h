// Wilson's algorithm. Each node points to a random neighbour, and the nodes of a cycle draw again.
// Following the pointers from one node after another finds the cycles without listing any.
#pragma once

#include "kernels/trees/scaled.h"
#include "kernels/trees/tree_batch.h"

namespace cmrf::kernels {

// Walker's alias table: pick one of a node's arcs uniformly, and keep it or take its alias.
struct ArcChoice {
  union {
    double keep;          // a probability, while the table is built
    uint64_t keep_below;  // then that times 2^64
  };
  int32_t alias;
  int32_t head;
};

// Item: a row. Column: a node.
struct BuildArcChoices {
  GraphRows rows;
  ArcChoice* choices;  // [row, arc]
  int columns = rows.graph.num_nodes;

  CMRF_INLINE int items() const { return rows.count; }
  CMRF_INLINE int64_t column_work() const {
    return 1 + 16 * int64_t{rows.graph.num_arcs} / columns;
  }

  template <int kSpan>
  CMRF_INLINE void apply(int row, int first_node, int count) const {
    ArcChoice* table = choices + int64_t{row} * rows.graph.num_arcs;
    for (int node = first_node; node < first_node + count; ++node) {
      const int begin = rows.graph.arc_begin[node];
      const int end = rows.graph.arc_begin[node + 1];
      weigh(table, row, begin, end);
      pair_up(table, begin, end);
      for (int arc = begin; arc < end; ++arc) {
        const double keep = larger(table[arc].keep, 0.0);
        table[arc].keep_below = keep < 1 ? static_cast<uint64_t>(keep * 0x1p64) : UINT64_MAX;
      }
    }
  }

  // Scales the weights to a mean of 1. Every alias starts as the heaviest arc.
  CMRF_INLINE void weigh(ArcChoice* table, int row, int begin, int end) const {
    int heaviest = begin;
    double highest = -kInfinity;
    for (int arc = begin; arc < end; ++arc) {
      const double logit = rows.logit(row, arc);
      heaviest = logit > highest ? arc : heaviest;
      highest = larger(highest, logit);
    }
    double total = 0;
    for (int arc = begin; arc < end; ++arc) {
      const double tail = smaller_tail(rows.logit(row, arc) - highest);
      table[arc] = {{tail / (1 - tail)}, heaviest, rows.graph.head[arc]};
      total += table[arc].keep;
    }
    for (int arc = begin; arc < end; ++arc) {
      table[arc].keep *= (end - begin) / total;
    }
  }

  // Each light arc is filled up from a heavy one, which may turn light and is then filled in turn.
  static CMRF_INLINE void pair_up(ArcChoice* table, int begin, int end) {
    int heavy = begin;
    for (int scan = begin; scan < end; ++scan) {
      for (int light = scan; light <= scan && table[light].keep < 1; light = heavy) {
        while (heavy < end && table[heavy].keep < 1) {
          ++heavy;
        }
        if (heavy == end) {
          return;  // What is left differs from 1 by rounding.
        }
        table[light].alias = heavy;
        table[heavy].keep -= 1 - table[light].keep;
      }
    }
  }
};

// Item: a sample. Takes its walk from one step to another, and leaves it to do if it needs more.
// The tree is independent of the cycles that were popped, and so of the steps: such a sample may go
// to another method.
struct PopCycles {
  struct Walk {
    int start;
    int node;
  };

  TreeBatch batch;
  const ArcChoice* choices;
  Key key;
  Walk* walks;       // [item]
  int32_t* scratch;  // [item, 2, node]
  int64_t begin_step = 0;
  int64_t end_step = 0;
  static constexpr int columns = 1;

  CMRF_INLINE int items() const { return batch.items(); }
  CMRF_INLINE int64_t column_work() const { return 64 * int64_t{batch.rows.graph.num_nodes}; }

  template <int kSpan>
  CMRF_INLINE void apply(int item, int /*begin*/, int /*count*/) const {
    if (batch.states[item].todo == 0) {
      return;
    }
    const GraphView graph = batch.rows.graph;
    const ArcChoice* table = choices + int64_t{batch.row(item)} * graph.num_arcs;
    int32_t* parent_arc = scratch + 2 * int64_t{item} * graph.num_nodes;
    int32_t* in_tree = parent_arc + graph.num_nodes;
    for (int node = 0; begin_step == 0 && node < graph.num_nodes; ++node) {
      in_tree[node] = node == graph.root ? 1 : 0;
    }
    SampleRandomness random = batch.randomness(key, item, begin_step);
    int64_t steps_left = end_step - begin_step;
    for (auto [start, at] = begin_step == 0 ? Walk{} : walks[item]; start < graph.num_nodes;
         at = ++start) {
      // Coming back to a node overwrites its pointer, which pops the cycle.
      for (int node = at; in_tree[node] == 0; node = table[parent_arc[node]].head) {
        if (--steps_left < 0) {
          walks[item] = {start, node};
          return;
        }
        parent_arc[node] =
            choose_arc(table, graph.arc_begin[node], graph.arc_begin[node + 1], random.bits());
      }
      for (int node = start; in_tree[node] == 0; node = table[parent_arc[node]].head) {
        in_tree[node] = 1;
      }
    }
    batch.write(item, parent_arc);
  }

  // The 64 bits are a fraction. Times the degree, its whole part picks an arc and the rest decides.
  static CMRF_INLINE int choose_arc(const ArcChoice* table, int begin, int end, uint64_t bits) {
    const auto degree = static_cast<uint64_t>(end - begin);
    const auto product = static_cast<__uint128_t>(bits) * degree;
    const int arc = begin + static_cast<int>(product >> 64U);
    const int alias = table[arc].alias;
    return alias ^
           ((alias ^ arc) &
            (static_cast<uint64_t>(product) < table[arc].keep_below ? -1 : 0));  // no branch
  }
};

}  // namespace cmrf::kernels
