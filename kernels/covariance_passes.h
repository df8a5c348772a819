// The sum over samples of y (y . g), from packed bits y. Sums run in a fixed order.
#pragma once

#include "kernels/bit_passes.h"

namespace cmrf::kernels {

// Item: a slot. Column: a lane. Adds y . g[row] to dots[slot, lane].
struct AddDotProducts {
  Bits bits;
  int width;
  const double* g;  // [rows, row_stride]
  int64_t row_stride;
  double* dots;
  static constexpr int columns = kLanes;

  CMRF_INLINE int items() const { return bits.chunk.slots(); }

  template <int kSpan>
  CMRF_INLINE void apply(int slot, int begin, int count) const {
    constexpr int kSums = 16;  // Independent sums vectorize; one sum may not be reordered.
    const Lanes* y = bits[slot];
    const Lanes lanes = bits.chunk.lanes(slot);
    for (int lane = begin; lane < begin + count; ++lane) {
      if (((lanes >> lane) & 1U) == 0) {
        continue;
      }
      const double* row = g + bits.chunk.row(bits.chunk.group_of(slot), lane) * row_stride;
      double sums[kSums] = {};
      int c = 0;
      for (; c + kSums <= width; c += kSums) {
        for (int i = 0; i < kSums; ++i) {
          sums[i] += row[c + i] * static_cast<int>((y[c + i] >> lane) & 1U);
        }
      }
      double dot = 0;
      for (; c < width; ++c) {
        dot += row[c] * static_cast<int>((y[c] >> lane) & 1U);
      }
      for (const double sum : sums) {
        dot += sum;
      }
      dots[int64_t{slot} * kLanes + lane] += dot;
    }
  }
};

// Item: a group. Adds dots[slot, lane] to sums[row, column] wherever y has a 1.
struct AddWeightedBits {
  Bits bits;
  int columns;
  const double* dots;
  double* sums;
  int64_t row_stride;

  CMRF_INLINE int items() const { return bits.chunk.groups; }

  template <int kSpan>
  CMRF_INLINE void apply(int group, int begin, int count) const {
    const Chunk& chunk = bits.chunk;
    for (int slot = group * chunk.words; slot < (group + 1) * chunk.words; ++slot) {
      const Lanes* y = bits[slot] + begin;
      for (Lanes left = chunk.lanes(slot); left != 0; left &= left - 1) {
        const int lane = lowest_lane(left);
        const double dot = dots[int64_t{slot} * kLanes + lane];
        double* out = sums + chunk.row(group, lane) * row_stride + begin;
        for (int c = 0; c < count; ++c) {
          out[c] += dot * static_cast<int>((y[c] >> lane) & 1U);
        }
      }
    }
  }
};

}  // namespace cmrf::kernels
