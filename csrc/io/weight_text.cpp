#include "csrc/io/weight_text.h"

#include <array>
#include <cmath>
#include <numbers>

#include "csrc/base/line_scanner.h"

namespace cmrf {
namespace {

constexpr long double kLogOfTen = std::numbers::ln10_v<long double>;

// Well within the range of a double, and of the quotient of two in a long double.
constexpr int kPlainExponents = 300;

// On a copy, since GCC 12's from_chars for this type reads on until it meets a NUL.
std::optional<long double> parse_long(std::string_view word) {
  return parse_number<long double>(std::string(word));
}

std::optional<ScaledDecimal> parse_decimal(std::string_view word) {
  // A double is much faster to read, but too short for 1 - W just below 1.
  const auto plain = parse_number<double>(word);
  if (plain && std::isnormal(*plain) && std::abs(*plain - 1) > 0.01) {
    return ScaledDecimal{*plain};
  }
  // Arjun writes exact fractions, whose terms may have thousands of digits.
  if (word.size() > kPlainExponents && is_digits(word)) {
    word.remove_prefix(std::min(word.find_first_not_of('0'), word.size() - 1));
    const std::string_view leading = word.substr(0, kPlainExponents);
    return ScaledDecimal{parse_long(leading).value_or(NAN),
                         static_cast<long double>(word.size() - leading.size())};
  }
  const size_t mark = std::min(word.find_first_of("eE"), word.size());
  const auto digits = parse_long(word.substr(0, mark));
  const auto exponent = mark < word.size() ? parse_number<int64_t>(word.substr(mark + 1)) : 0;
  if (!digits || !exponent) {
    return std::nullopt;
  }
  if (*exponent < -kPlainExponents || *exponent > kPlainExponents) {
    return ScaledDecimal{*digits, static_cast<long double>(*exponent)};
  }
  const auto whole = parse_long(word);
  return whole ? std::optional(ScaledDecimal{*whole}) : std::nullopt;
}

}  // namespace

long double ScaledDecimal::log() const { return std::log(digits) + exponent * kLogOfTen; }

std::optional<ScaledDecimal> parse_weight(std::string_view word) {
  const size_t slash = std::min(word.find('/'), word.size());
  const auto above = parse_decimal(word.substr(0, slash));
  const auto below = slash < word.size() ? parse_decimal(word.substr(slash + 1)) : ScaledDecimal{};
  if (!above || !below || !std::isfinite(below->digits) || below->digits <= 0) {
    return std::nullopt;
  }
  const ScaledDecimal weight{above->digits / below->digits, above->exponent - below->exponent};
  return std::isfinite(weight.digits) ? std::optional(weight) : std::nullopt;
}

std::string weight_text(double log_weight) {
  const long double decades = log_weight / kLogOfTen;
  const bool is_plain = std::isinf(log_weight) || std::abs(decades) < kPlainExponents;
  const int64_t exponent = is_plain ? 0 : static_cast<int64_t>(std::floor(decades));
  const auto digits = static_cast<double>(std::exp(log_weight - exponent * kLogOfTen));
  std::array<char, 32> buffer{};
  const std::string text(buffer.begin(), std::to_chars(buffer.begin(), buffer.end(), digits).ptr);
  return is_plain ? text : text + "e" + std::to_string(exponent);
}

}  // namespace cmrf
