// Arithmetic on log-probabilities, on plain numbers and on numbers that carry a derivative.
// Like threshold.h, it gives the same bits on every device.
#pragma once

#include "kernels/threshold.h"

namespace cmrf::kernels {

// -log(1 - p) = 2 atanh(p / (2 - p)), for 0 <= p <= 1/2.
CMRF_INLINE double negative_log_complement(double p) {
  const double z = p / (2 - p);
  const double z2 = z * z;
  const double z4 = z2 * z2;
  double even = 0;  // Two half series halve the latency.
  double odd = 0;
  CMRF_UNROLL
  for (int term = 14; term >= 0; term -= 2) {
    even = even * z4 + 1.0 / (2 * term + 1);
    odd = odd * z4 + 1.0 / (2 * term + 3);
  }
  return 2 * z * (even + z2 * odd);
}

// A value and its derivative along one direction. Running the marginals' code on these gives the
// covariance times that direction.
struct Dual {
  double value = 0;
  double slope = 0;
};

CMRF_INLINE Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
CMRF_INLINE Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
CMRF_INLINE Dual operator*(Dual a, Dual b) {
  return {a.value * b.value, a.value * b.slope + a.slope * b.value};
}

CMRF_INLINE Dual operator/(Dual a, Dual b) {
  const double quotient = a.value / b.value;
  return {quotient, (a.slope - quotient * b.slope) / b.value};
}

CMRF_INLINE double value_of(double number) { return number; }
CMRF_INLINE double value_of(Dual number) { return number.value; }
CMRF_INLINE double& value_in(double& number) { return number; }
CMRF_INLINE double& value_in(Dual& number) { return number.value; }
CMRF_INLINE double value_or_slope(double number) { return number; }
CMRF_INLINE double value_or_slope(Dual number) { return number.slope; }

// What is reported of a marginal: itself, kept from rounding past 0 or 1, or its derivative.
CMRF_INLINE double mean_or_slope(double mean) { return smaller(larger(mean, 0.0), 1.0); }
CMRF_INLINE double mean_or_slope(Dual mean) { return mean.slope; }

// A choice between two masses, given by their logarithms.
template <class Number>
struct Choice {
  Number log_total;
  Number first;  // the probabilities, each accurate where it is tiny
  Number second;
};

// Where both masses are 0, either branch will do: no sample gets there.
CMRF_INLINE double log_odds(double log_first, double log_second) {
  return log_first == log_second ? 0 : log_first - log_second;
}

// `tail` is smaller_tail of their log odds.
CMRF_INLINE Choice<double> choose(double log_first, double log_second, double tail) {
  const double logit = log_odds(log_first, log_second);
  return {larger(log_first, log_second) + negative_log_complement(tail),
          logit > 0 ? 1 - tail : tail, logit > 0 ? tail : 1 - tail};
}

CMRF_INLINE Choice<Dual> choose(Dual log_first, Dual log_second, double tail) {
  const auto [log_total, first, second] = choose(log_first.value, log_second.value, tail);
  const double slope = first * second * (log_first.slope - log_second.slope);
  return {{log_total, first * log_first.slope + second * log_second.slope},
          {first, slope},
          {second, -slope}};
}

}  // namespace cmrf::kernels
