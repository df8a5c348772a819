#include "csrc/base/exact_sum.h"

#include <algorithm>
#include <functional>

namespace cmrf {
namespace {

using kernels::kPlaces;

template <class Use>
void for_each_digit(double logit, Use use) {
  if (kernels::is_mask(logit)) {
    const kernels::MaskBits bits(logit);
    for (int place = bits.lowest_place(); place <= bits.highest_place(); ++place) {
      use(place, bits.digit(place));
    }
  }
}

}  // namespace

ExactSum::ExactSum(std::span<const double, kPlaces> digits) {
  std::ranges::copy(digits, digits_.begin());
}

// Long division: each place passes its remainder down, and the last one's is a fraction.
ExactSum ExactSum::mean_whole_part(std::span<const double> masks, std::span<const int64_t> counts,
                                   int64_t total) {
  std::array<__int128_t, kPlaces> sums{};
  for (size_t i = 0; i < masks.size(); ++i) {
    for_each_digit(counts[i] != 0 ? masks[i] : 0,
                   [&](int place, int digit) { sums[place] += __int128_t{counts[i] * digit}; });
  }
  ExactSum mean;
  __int128_t remainder = 0;
  for (int place = kPlaces - 1; place >= 0; --place) {
    const __int128_t dividend = remainder * (1 << kernels::kPlaceBits) + sums[place];
    const __int128_t quotient = dividend / total;
    mean.digits_[place] = static_cast<double>(quotient);
    remainder = dividend % total;
  }
  mean.rest_ = static_cast<double>(remainder) / static_cast<double>(total);
  return mean;
}

void ExactSum::add_whole_part(double logit) {
  for_each_digit(logit, [&](int place, int digit) { digits_[place] += digit; });
}

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  std::ranges::transform(digits_, other.digits_, digits_.begin(), std::plus());
  rest_ += other.rest_;
  return *this;
}

ExactSum& ExactSum::operator-=(const ExactSum& other) {
  std::ranges::transform(digits_, other.digits_, digits_.begin(), std::minus());
  rest_ -= other.rest_;
  return *this;
}

// Horner's rule is exact until the total is so large that lower digits cannot cancel it.
double ExactSum::rounded() const {
  int place = kPlaces - 1;
  while (place > 0 && digits_[place] == 0) {
    --place;
  }
  double whole = 0;
  for (; place >= 0; --place) {
    whole = whole * kernels::place_value(1) + digits_[place];
  }
  return whole + rest_;
}

}  // namespace cmrf
