// Numbers with a wide exponent, so that weights of exp(1000) and exp(-1000) can meet in one sum.
// They cost a small part of what logarithms would, and give the same bits on every device.
#pragma once

#include "kernels/circuit/log_space.h"
#include "kernels/masks.h"

namespace cmrf::kernels {

CMRF_INLINE double magnitude(Dual number) {
  return larger(magnitude(number.value), magnitude(number.slope));
}

// mantissa * 2^(256 * exponent), with a mantissa between 2^-128 and 2^128 unless it is 0.
template <class Number>
struct Scaled {
  static constexpr int64_t kZeroExponent = INT64_MIN / 4;
  static constexpr double kLogUnit = 256 * 0x1.62e42fefa39efp-1;

  Number mantissa{};
  int64_t exponent = kZeroExponent;

  static CMRF_INLINE Scaled of(Number mantissa, int64_t exponent = 0) {
    for (; magnitude(mantissa) > 0x1p128 && magnitude(mantissa) < kInfinity; ++exponent) {
      mantissa = mantissa * Number{0x1p-256};
    }
    for (; magnitude(mantissa) < 0x1p-128; --exponent) {
      if (magnitude(mantissa) == 0) {
        return {};
      }
      mantissa = mantissa * Number{0x1p256};
    }
    return {mantissa, exponent};
  }

  static CMRF_INLINE Scaled exp(double logit) {
    if (logit == -kInfinity) {
      return {};
    }
    const auto exponent = static_cast<int64_t>(logit / kLogUnit);
    const double rest = logit - static_cast<double>(exponent) * kLogUnit;
    const double tail = smaller_tail(rest);
    return of(Number{rest > 0 ? (1 - tail) / tail : tail / (1 - tail)}, exponent);
  }

  CMRF_INLINE bool is_zero() const { return exponent == kZeroExponent; }

  // For numbers near or below 1.
  CMRF_INLINE Number plain() const {
    return exponent >= 0 ? mantissa : exponent == -1 ? mantissa * Number{0x1p-256} : Number{};
  }

  CMRF_INLINE Scaled operator*(const Scaled& other) const {
    return of(mantissa * other.mantissa, exponent + other.exponent);
  }
  CMRF_INLINE Scaled operator/(const Scaled& other) const {
    return of(mantissa / other.mantissa, exponent - other.exponent);
  }
  CMRF_INLINE Scaled operator-() const { return {Number{} - mantissa, exponent}; }

  CMRF_INLINE Scaled operator+(const Scaled& other) const {
    if (exponent == other.exponent) {
      return of(mantissa + other.mantissa, exponent);
    }
    const Scaled& large = exponent > other.exponent ? *this : other;
    const Scaled& small = exponent > other.exponent ? other : *this;
    return small.exponent + 1 < large.exponent
               ? large
               : of(large.mantissa + small.mantissa * Number{0x1p-256}, large.exponent);
  }
};

}  // namespace cmrf::kernels
