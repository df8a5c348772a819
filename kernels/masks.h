// Masks: finite logits so large that a sum of doubles would round their neighbours away.
//
// A mask is split without error into a whole number and a rest below 1. The whole number is written
// in digits of 24 bits, and 43 places hold that of any double. Digits are added place by place,
// with no carry. A double holds the sum of 2^29 of them exactly, which is more than a formula can
// have, so equal masks cancel whatever their size and their number.
#pragma once

#include "kernels/threshold.h"

namespace cmrf::kernels {

inline constexpr double kLargestOrdinaryLogit = 256;
inline constexpr int kPlaceBits = 24;
inline constexpr int kPlaces = 43;

// A set of places, with a bit for each.
using Places = uint64_t;

CMRF_INLINE bool has_place(Places places, int place) { return ((places >> place) & 1U) != 0; }

CMRF_INLINE int count_places(Places places) {
  return count_lanes(static_cast<Lanes>(places)) + count_lanes(static_cast<Lanes>(places >> 32U));
}

CMRF_INLINE double magnitude(double number) { return larger(number, -number); }

CMRF_INLINE bool is_mask(double logit) {
  return magnitude(logit) > kLargestOrdinaryLogit && magnitude(logit) < kInfinity;
}

// What a digit at this place is worth. The place may be negative.
CMRF_INLINE double place_value(int place) {
  const uint64_t bits = static_cast<uint64_t>(1023 + kPlaceBits * place) << 52U;
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// All of an ordinary logit, the fraction of a mask, and nothing of an infinite logit.
CMRF_INLINE double rest_of(double logit) {
  return is_mask(logit) ? logit - trunc(logit) : magnitude(logit) < kInfinity ? logit : 0;
}

// A mask is `mantissa` times 2^exponent, with its sign.
struct MaskBits {
  CMRF_INLINE explicit MaskBits(double mask) : is_negative(mask < 0) {
    uint64_t bits = 0;
    memcpy(&bits, &mask, sizeof bits);
    constexpr uint64_t kLeadingOne = uint64_t{1} << 52U;
    mantissa = kLeadingOne | (bits & (kLeadingOne - 1));
    exponent = static_cast<int>((bits >> 52U) & 0x7FFU) - 1023 - 52;
  }

  // Its 53 bits touch at most four places.
  CMRF_INLINE int lowest_place() const { return larger(exponent, 0) / kPlaceBits; }
  CMRF_INLINE int highest_place() const { return (exponent + 52) / kPlaceBits; }

  // The digits of a negative mask are negative.
  CMRF_INLINE int digit(int place) const {
    const int shift = kPlaceBits * place - exponent;
    const uint64_t shifted =
        shift >= 0 ? mantissa >> smaller(shift, 63) : mantissa << smaller(-shift, 63);
    const auto size = static_cast<int>(shifted & ((1U << kPlaceBits) - 1));
    return is_negative ? -size : size;
  }

  // Those at which its digit is not 0.
  CMRF_INLINE Places places() const {
    Places used = 0;
    for (int place = lowest_place(); place <= highest_place(); ++place) {
      used |= Places{digit(place) != 0 ? 1U : 0U} << place;
    }
    return used;
  }

  bool is_negative;
  int exponent;
  uint64_t mantissa;
};

// Logits that are sums of several terms, such as a mask and a weight from a file, before rounding.
// Each has its rest, and then its digits at `places` from the lowest up.
struct ExactLogits {
  const double* data = nullptr;
  Places places = 0;

  CMRF_INLINE int width() const { return 1 + count_places(places); }
  CMRF_INLINE double rest(int64_t index) const { return data[index * width()]; }

  CMRF_INLINE double digit(int64_t index, int place) const {
    const int offset = 1 + count_places(places & ((Places{1} << place) - 1));
    return has_place(places, place) ? data[index * width() + offset] : 0;
  }
};

}  // namespace cmrf::kernels
