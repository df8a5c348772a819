// A graph as the tree kernels read it. A tree gives each node but the root one arc, to its parent.
#pragma once

#include "kernels/formula_view.h"
#include "kernels/odds.h"
#include "kernels/philox.h"

namespace cmrf::kernels {

// An undirected edge is two arcs. No arc leaves the root, and none is a loop.
struct GraphView {
  int num_nodes = 0;
  int num_edges = 0;
  int num_arcs = 0;
  int root = 0;
  const int32_t* arc_begin = nullptr;  // [num_nodes + 1] by tail
  const int32_t* head = nullptr;       // [arc]
  const int32_t* edge = nullptr;       // [arc]
  bool has_logit_for_each_arc = false;
};

// Consecutive rows of logits on a graph.
struct GraphRows {
  GraphView graph;
  LogitsView logits;  // [all rows, edges or arcs]
  int64_t first = 0;
  int count = 0;

  CMRF_INLINE int64_t entry(int row, int arc) const {
    return (first + row) * graph.num_edges + graph.edge[arc];
  }
  CMRF_INLINE double logit(int row, int arc) const {
    return logits[graph.has_logit_for_each_arc ? (first + row) * graph.num_arcs + arc
                                               : entry(row, arc)];
  }
};

// The random numbers of one sample of one row. They come in fours, and whole fours can be skipped.
class SampleRandomness {
 public:
  CMRF_INLINE SampleRandomness(Key key, int64_t sample, int64_t row, int64_t skipped)
      : key_(key),
        sample_(static_cast<uint32_t>(sample)),
        row_(static_cast<uint32_t>(row)),
        count_(skipped) {}

  CMRF_INLINE uint64_t bits() {
    const auto place = static_cast<int>(2 * (count_ % 4));
    if (place == 0) {
      const uint64_t block = count_ / 2;
      words_ = philox<2, Lanes>(key_, sample_, static_cast<uint32_t>(block >> 32U), row_,
                                static_cast<uint32_t>(block));
    }
    ++count_;
    return (uint64_t{words_.word[place + 1]} << 32U) | words_.word[place];
  }

  CMRF_INLINE double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

 private:
  Key key_;
  uint32_t sample_;
  uint32_t row_;
  uint64_t count_;
  RandomWords<Lanes, 2> words_{};
};

}  // namespace cmrf::kernels
