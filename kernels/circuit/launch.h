// A question to a circuit about rows of logits.
#pragma once

#include "kernels/circuit/circuit_view.h"
#include "kernels/tile.h"

namespace cmrf::kernels {

enum class Query : uint8_t {
  kCoinLogits,     // writes out[row in the chunk, coin]
  kLogPartition,   // adds to out[row]
  kMeanLogWeight,  // adds to out[row] the mean of logits . x
  kMeans,          // writes out[row, column]
  kCovariance,     // writes out[row, column], the covariance times the direction
};

struct CircuitLaunch {
  Query query = Query::kLogPartition;
  CircuitView circuit;
  Potentials potentials;
  Words groups;  // one word for each group of rows; its state gets the infeasible ones
  const double* direction = nullptr;  // [rows, columns]; null stands for the logits themselves
  double* out = nullptr;
  // [rows, kPlaces], or null. The whole parts of masks are added here, where `out` would round
  // them.
  double* digits = nullptr;

  static constexpr int kPartialSums = 64;

  CMRF_INLINE int rows() const { return static_cast<int>(groups.chunk.num_rows()); }

  CMRF_INLINE bool has_one_number_a_row() const {
    return query == Query::kLogPartition || query == Query::kMeanLogWeight;
  }

  CMRF_INLINE bool needs_slopes() const {
    return query == Query::kCovariance || query == Query::kMeanLogWeight;
  }

  CMRF_INLINE bool is_along_logits() const {
    return query == Query::kMeanLogWeight || direction == nullptr;
  }

  // Doubles of scratch memory for each row that is worked on at once.
  CMRF_INLINE int64_t scratch_doubles() const {
    const int64_t numbers =
        4 * int64_t{circuit.num_vars} + circuit.num_nodes + circuit.literals.count;
    return (numbers + kPartialSums + 1) * (needs_slopes() ? 2 : 1);
  }
};

}  // namespace cmrf::kernels
