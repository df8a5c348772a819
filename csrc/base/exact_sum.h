// A sum of logits in which masks cancel exactly. kernels/masks.h says how they are written.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/masks.h"

namespace cmrf {

class ExactSum {
 public:
  ExactSum() = default;
  explicit ExactSum(double logit) : rest_(kernels::rest_of(logit)) { add_whole_part(logit); }
  explicit ExactSum(std::span<const double, kernels::kPlaces> digits);

  // The mean whole part of masks that were present in counts[i] of `total` samples.
  static ExactSum mean_whole_part(std::span<const double> masks, std::span<const int64_t> counts,
                                  int64_t total);

  // Adds what kernels::rest_of leaves out, which is nothing unless the logit is a mask.
  void add_whole_part(double logit);

  ExactSum& operator+=(const ExactSum& other);
  ExactSum& operator-=(const ExactSum& other);
  friend ExactSum operator+(ExactSum a, const ExactSum& b) { return a += b; }
  friend ExactSum operator-(ExactSum a, const ExactSum& b) { return a -= b; }

  // Within a few units in its last place, and infinite past the range of a double.
  double rounded() const;

 private:
  std::array<double, kernels::kPlaces> digits_{};
  double rest_ = 0;
};

}  // namespace cmrf
