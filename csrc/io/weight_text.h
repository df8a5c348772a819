// Weights as files spell them. They may lie far outside the range of a double.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cmrf {

// digits * 10^exponent
struct ScaledDecimal {
  long double digits = 1;
  long double exponent = 0;

  long double log() const;
};

// A finite decimal of either sign, or the quotient of two.
std::optional<ScaledDecimal> parse_weight(std::string_view word);

// The decimal whose logarithm this is.
std::string weight_text(double log_weight);

}  // namespace cmrf
