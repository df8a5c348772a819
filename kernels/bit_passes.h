// Passes over packed samples: to and from bytes, through clauses, and into counts.
#pragma once

#include "kernels/atomics.h"
#include "kernels/layout.h"
#include "kernels/steps.h"

namespace cmrf::kernels {

// The packed form of a chunk: [slot, stride] words. Lanes outside the batch hold anything.
struct Bits {
  Chunk chunk;
  int stride = 0;
  Lanes* data = nullptr;

  CMRF_INLINE Lanes* operator[](int slot) const { return data + int64_t{slot} * stride; }
};

// Item: a slot. Reads a [samples, rows, columns] array of bools.
struct Pack {
  const uint8_t* bools;
  int columns;
  Bits bits;

  CMRF_INLINE int items() const { return bits.chunk.slots(); }

  template <int kSpan>
  CMRF_INLINE void apply(int slot, int begin, int count) const {
    Lanes word[kSpan] = {};
    const Chunk::Positions positions = bits.chunk.positions(slot);
    for (Lanes left = bits.chunk.lanes(slot); left != 0; left &= left - 1) {
      const int lane = lowest_lane(left);
      const uint8_t* in = bools + positions[lane] * columns + begin;
      for (int c = 0; c < count; ++c) {
        word[c] |= in[c] != 0 ? Lanes{1} << lane : 0;
      }
    }
    Lanes* out = bits[slot] + begin;
    for (int c = 0; c < count; ++c) {
      out[c] = word[c];
    }
  }
};

// Item: a slot. Writes the first columns to a [samples, rows, columns] array of bools.
struct Unpack {
  Bits bits;
  int columns;
  uint8_t* bools;

  CMRF_INLINE int items() const { return bits.chunk.slots(); }

  template <int kSpan>
  CMRF_INLINE void apply(int slot, int begin, int count) const {
    constexpr int kBlock = smaller(kSpan, 64);
    const Lanes* in = bits[slot] + begin;
    const Lanes lanes = bits.chunk.lanes(slot);
    const Chunk::Positions positions = bits.chunk.positions(slot);
    const auto row = [&](int lane)
                         CMRF_LAMBDA { return bools + positions[lane] * columns + begin; };
    if (count >= kBlock) {
      return spread<kSpan, kBlock>(in, count, lanes, row);
    }
    // Less than a block goes through a buffer, where each lane overwrites the excess of the last.
    Lanes padded[kBlock] = {};
    uint8_t buffer[kLanes * kBlock];
    memcpy(padded, in, count * sizeof(Lanes));
    spread<kBlock, kBlock>(padded, kBlock, lanes,
                           [&](int lane) CMRF_LAMBDA { return buffer + lane * count; });
    if (lanes == kAllLanes && row(kLanes - 1) - row(0) == (kLanes - 1) * count) {
      memcpy(row(0), buffer, kLanes * count);
    } else {
      for (Lanes left = lanes; left != 0; left &= left - 1) {
        memcpy(row(lowest_lane(left)), buffer + lowest_lane(left) * count, count);
      }
    }
  }

  // Eight lanes at a time, so that the loop that writes works on bytes throughout. The last block
  // overlaps the one before.
  template <int kSpan, int kBlock, class Row>
  static CMRF_INLINE void spread(const Lanes* in, int count, Lanes lanes, Row row) {
    const auto each_column = [&](auto body) CMRF_LAMBDA {
      for (int block = 0; block < count; block += kBlock) {
        const int first = smaller(block, count - kBlock);
        for (int c = 0; c < kBlock; ++c) {
          body(int64_t{first} + c);
        }
      }
    };
    for (int first = 0; first < kLanes && (lanes >> first) != 0; first += 8) {
      uint8_t byte[kSpan];
      each_column([&](int64_t c) CMRF_LAMBDA { byte[c] = static_cast<uint8_t>(in[c] >> first); });
      for (Lanes left = (lanes >> first) & 0xFFU; left != 0; left &= left - 1) {
        const auto bit = static_cast<uint8_t>(left & (0 - left));
        uint8_t* __restrict__ out = row(first + lowest_lane(left));
        each_column([&](int64_t c) CMRF_LAMBDA { out[c] = smaller<uint8_t>(byte[c] & bit, 1); });
      }
    }
  }
};

// Item: a slot. Column: a clause.
struct CheckClauses {
  ClauseView clauses;
  Bits x;
  Bits violated;
  int columns = clauses.count;

  CMRF_INLINE int items() const { return x.chunk.slots(); }

  template <int kSpan>
  CMRF_INLINE void apply(int slot, int begin, int count) const {
    const Lanes* in = x[slot];
    Lanes* out = violated[slot];
    for (int j = begin; j < begin + count; ++j) {
      out[j] = violation(clauses, j, in);
    }
  }
};

// Item: a slot. Column: a clause. The mask is zero before.
struct MaskVariables {
  ClauseView clauses;
  Bits violated;
  Bits mask;
  int columns = clauses.count;

  CMRF_INLINE int items() const { return mask.chunk.slots(); }

  static CMRF_INLINE void merge(Lanes& target, Lanes lanes) { atomic_or(target, lanes); }

  template <int kSpan>
  CMRF_INLINE void apply(int slot, int begin, int count) const {
    for (int j = begin; j < begin + count; ++j) {
      if (violated[slot][j] != 0) {
        add_to_mask(*this, clauses, j, violated[slot][j], mask[slot]);
      }
    }
  }
};

// A team pass. Item: a slot. Replaces each column with the OR of it and all before it.
//
// Each member does that within a segment of its own. The ends of the segments are then made right,
// and each is added to the rest of the next segment.
struct AccumulateOr {
  Bits bits;

  CMRF_INLINE int items() const { return bits.chunk.slots(); }
  CMRF_INLINE int phase_width() const { return bits.stride / kLanes; }
  CMRF_INLINE int64_t item_work() const { return bits.stride; }

  template <class Team>
  CMRF_INLINE void run(Team& team, int slot) const {
    Lanes* word = bits[slot];
    const int count = bits.stride;
    const int length = larger(ceil_div(count, team.size()), 1);
    const auto accumulate = [&](int begin, int end, int stride) CMRF_LAMBDA {
      for (int c = begin + stride; c < end; c += stride) {
        word[c] |= word[c - stride];
      }
    };
    team.each(0, team.size(), [&](int member) CMRF_LAMBDA {
      accumulate(member * length, smaller((member + 1) * length, count), 1);
    });
    team.each(0, 1, [&](int /*member*/) CMRF_LAMBDA { accumulate(length - 1, count, length); });
    team.each(length, count, [&](int c) CMRF_LAMBDA {
      if (c % length != length - 1) {
        word[c] |= word[c - c % length - 1];
      }
    });
  }
};

// Item: a slab of one group's words. Adds the ones in the first columns to counts[row, column].
struct CountBits {
  Bits bits;
  int columns;
  int64_t* counts;
  int64_t row_stride;

  static constexpr int kSlabWords = 128;

  CMRF_INLINE int slabs() const { return ceil_div(bits.chunk.words, kSlabWords); }
  CMRF_INLINE int items() const { return bits.chunk.groups * slabs(); }

  template <int kSpan>
  CMRF_INLINE void apply(int item, int begin, int count) const {
    const Chunk& chunk = bits.chunk;
    const int group = item / slabs();
    const int first = group * chunk.words + item % slabs() * kSlabWords;
    const int last = smaller(first + kSlabWords, (group + 1) * chunk.words) - 1;
    const Lanes first_lanes = chunk.lanes(first);
    const Lanes last_lanes = chunk.lanes(last);
    for (int r = 0; r < chunk.rows_in(group); ++r) {
      const Lanes row_lanes = chunk.first_row_lanes() << r;
      int32_t ones[kSpan] = {};
      for (int slot = first; slot <= last; ++slot) {
        const Lanes lanes = row_lanes & (slot == first ? first_lanes : kAllLanes) &
                            (slot == last ? last_lanes : kAllLanes);
        add_ones(bits[slot] + begin, lanes, count, ones);
      }
      int64_t* out = counts + chunk.row(group, r) * row_stride + begin;
      if (slabs() == 1) {
        for (int c = 0; c < count; ++c) {
          out[c] += ones[c];
        }
      } else {
        for (int c = 0; c < count; ++c) {
          atomic_add(out[c], ones[c]);
        }
      }
    }
  }

  static CMRF_INLINE void add_ones(const Lanes* words, Lanes lanes, int count, int32_t* ones) {
    if ((lanes & (lanes - 1)) == 0) {  // A test vectorizes where a population count does not.
      for (int c = 0; c < count; ++c) {
        ones[c] += (words[c] & lanes) != 0 ? 1 : 0;
      }
    } else {
      for (int c = 0; c < count; ++c) {
        ones[c] += count_lanes(words[c] & lanes);
      }
    }
  }
};

}  // namespace cmrf::kernels
