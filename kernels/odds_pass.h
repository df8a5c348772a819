// Turns logits and evidence into the bit planes that coins are drawn from.
#pragma once

#include "kernels/atomics.h"
#include "kernels/tile.h"

namespace cmrf::kernels {

// Item: a group. Its state, zero before, gets the lanes with pins to propagate and those in
// conflict.
struct PrepareOdds {
  Chunk chunk;
  Potentials potentials;
  OddsPlanes<Lanes> odds;
  WordState* states;
  int columns = potentials.columns;

  CMRF_INLINE int items() const { return chunk.groups; }

  template <int kSpan>
  CMRF_INLINE void apply(int group, int begin, int count) const {
    const int8_t* evidence = potentials.evidence;
    Lanes pinned_true[kSpan] = {};
    Lanes pinned_false[kSpan] = {};
    Lanes likelier[kSpan] = {};
    Lanes digits[kTableDigits][kSpan] = {};
    for (int r = 0; r < chunk.rows_in(group); ++r) {
      const Lanes lanes = chunk.first_row_lanes() << r;
      const int64_t start = chunk.row(group, r) * columns + begin;
      double logit[kSpan];
      for (int c = 0; c < count; ++c) {
        logit[c] = potentials.logits[start + c];
      }
      for (int c = 0; c < count; ++c) {
        pinned_true[c] |= logit[c] == kInfinity ? lanes : 0;
        pinned_false[c] |= logit[c] == -kInfinity ? lanes : 0;
        likelier[c] |= logit[c] > 0 ? lanes : 0;
        const uint32_t leading = leading_digits(logit[c]);
        CMRF_UNROLL
        for (int d = 0; d < kTableDigits; ++d) {
          digits[d][c] |= (leading & (1U << (kTableDigits - 1 - d))) != 0 ? lanes : 0;
        }
      }
      for (int c = 0; evidence != nullptr && c < count; ++c) {
        pinned_true[c] |= evidence[start + c] == 1 ? lanes : 0;
        pinned_false[c] |= evidence[start + c] == 0 ? lanes : 0;
      }
    }

    Lanes has_pins = 0;
    Lanes in_conflict = 0;
    const OddsPlanes<Lanes> out = odds.from(int64_t{group} * columns + begin);
    for (int c = 0; c < count; ++c) {
      has_pins |= pinned_true[c] | pinned_false[c];
      const int8_t forced = potentials.forced != nullptr ? potentials.forced[begin + c] : kFree;
      out.pinned_true[c] = forced == 1 ? kAllLanes : pinned_true[c];
      out.pinned_false[c] = forced == 0 ? kAllLanes : pinned_false[c];
      in_conflict |= out.pinned_true[c] & out.pinned_false[c];
      out.likelier[c] = likelier[c];
      CMRF_UNROLL
      for (int d = 0; d < kTableDigits; ++d) {
        out.digits[c * kTableDigits + d] = digits[d][c];
      }
    }
    if (has_pins != 0) {
      atomic_or(states[group].todo, has_pins);
    }
    if (in_conflict != 0) {
      atomic_or(states[group].infeasible, in_conflict & chunk.lanes(group));
    }
  }
};

}  // namespace cmrf::kernels
