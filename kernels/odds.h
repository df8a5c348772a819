// The logits and pins of a chunk's rows, as bit planes.
#pragma once

#include "kernels/masks.h"

namespace cmrf::kernels {

// In evidence and other arrays of pins, the entry of a variable that is not pinned.
inline constexpr int8_t kFree = -1;

// A contiguous [rows, columns] array of float or of double.
struct LogitsView {
  const void* data = nullptr;
  bool is_double = false;
  int64_t first = 0;  // the index of data[0]
  ExactLogits exact;  // if `data` has masks that were rounded

  CMRF_INLINE double operator[](int64_t index) const {
    return is_double ? static_cast<const double*>(data)[index - first]
                     : static_cast<const float*>(data)[index - first];
  }

  // A finite logit is its rest plus its digits. Only a mask has digits.

  CMRF_INLINE double rest(int64_t index) const {
    const double logit = (*this)[index];
    return exact.data != nullptr && is_mask(logit) ? exact.rest(index - first) : rest_of(logit);
  }

  CMRF_INLINE double digit(int64_t index, int place) const {
    const double logit = (*this)[index];
    return !is_mask(logit)         ? 0
           : exact.data != nullptr ? exact.digit(index - first, place)
                                   : MaskBits(logit).digit(place);
  }

  CMRF_INLINE Places places(int64_t index) const {
    const double logit = (*this)[index];
    return !is_mask(logit) ? 0 : exact.data != nullptr ? exact.places : MaskBits(logit).places();
  }
};

// All that makes one row differ from another, and the pins that all share.
struct Potentials {
  LogitsView logits;  // without NaN
  int columns = 0;
  const int8_t* evidence = nullptr;  // [rows, columns] 1, 0 or kFree; or null
  const int8_t* forced = nullptr;    // [columns] likewise, by the formula's unit clauses

  struct Pinned {
    double logit;      // infinite if anything pins the variable
    double log_scale;  // of the weight of its likelier value; -infinity if pins conflict
  };

  // What evidence and unit clauses say: bit 1 is set for true, and bit 0 for false.
  CMRF_INLINE int64_t said(int64_t row, int column) const {
    const auto bits = [](int8_t pin) CMRF_LAMBDA { return pin + 1; };
    return (evidence != nullptr ? bits(evidence[row * columns + column]) : 0) |
           (forced != nullptr ? bits(forced[column]) : 0);
  }

  // A variable pinned by an infinite logit weighs 1. One pinned otherwise keeps its weight. This
  // has no branch, so that it vectorizes.
  static CMRF_INLINE Pinned pinned(double logit, int64_t said) {
    const double if_true = (said & 1) != 0 ? -kInfinity : logit == kInfinity ? 0 : logit;
    const double if_false = (said & 2) != 0 ? -kInfinity : logit == kInfinity ? -kInfinity : 0;
    return {if_true == -kInfinity    ? -kInfinity
            : if_false == -kInfinity ? kInfinity
                                     : logit,
            larger(if_true, if_false)};
  }

  CMRF_INLINE Pinned pinned_at(int64_t row, int column) const {
    return pinned(logits[row * columns + column], said(row, column));
  }
};

inline constexpr int kFirstValuePlane = kTableDigits;
inline constexpr int kOddsPlanes = kTableDigits + 1;

// One cache line. A digit 1 in the probability of the less likely value stands for that value, and
// a 0 for the other. Plane d says whether the value changes from digit d to the next, and the last
// plane has the value of the first digit. For a pinned lane these are zeros and its pin.
struct alignas(kOddsPlanes * sizeof(Lanes)) CoinOdds {
  Lanes planes[kOddsPlanes];

  CMRF_INLINE void pin(Lanes to_true, Lanes to_false) {
    if ((to_true | to_false) != 0) {
      for (Lanes& plane : planes) {
        plane &= ~(to_true | to_false);
      }
      planes[kFirstValuePlane] |= to_true;
    }
  }
};

// The arrays are [group, column].
struct OddsView {
  CoinOdds* coins = nullptr;
  Lanes* pinned_true = nullptr;
  Lanes* pinned_false = nullptr;
  LogitsView logits;  // for the digits that the planes lack
  int columns = 0;
  bool has_pins = true;  // if not, only unit clauses pin variables, and those are in no clause

  CMRF_INLINE int64_t entry(int group, int column) const {
    return int64_t{group} * columns + column;
  }

  CMRF_INLINE Lanes pinned(int group, int column) const {
    return pinned_true[entry(group, column)] | pinned_false[entry(group, column)];
  }
};

}  // namespace cmrf::kernels
