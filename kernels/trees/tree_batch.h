#pragma once

#include "kernels/tile.h"
#include "kernels/trees/graph_view.h"

namespace cmrf::kernels {

// Some samples of some rows. Each is an item of a pass, and has a state whose first lane it uses.
struct TreeBatch {
  GraphRows rows;
  int64_t all_rows = 0;
  int64_t first_sample = 0;
  int samples = 0;
  WordState* states = nullptr;
  uint8_t* trees = nullptr;  // [all samples, all rows, edges], zero before

  CMRF_INLINE int items() const { return rows.count * samples; }
  CMRF_INLINE int row(int item) const { return item / samples; }
  CMRF_INLINE int64_t sample(int item) const { return first_sample + item % samples; }

  CMRF_INLINE SampleRandomness randomness(Key key, int item, int64_t skipped = 0) const {
    return {key, sample(item), rows.first + row(item), skipped};
  }

  CMRF_INLINE void write(int item, const int32_t* parent_arc) const {
    const GraphView graph = rows.graph;
    uint8_t* tree = trees + (sample(item) * all_rows + rows.first + row(item)) * graph.num_edges;
    for (int node = 0; node < graph.num_nodes; ++node) {
      if (node != graph.root) {
        tree[graph.edge[parent_arc[node]]] = 1;
      }
    }
    states[item].todo = 0;
  }
};

}  // namespace cmrf::kernels
