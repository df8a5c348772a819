#include "csrc/io/weight_lines.h"

#include <cmath>
#include <numbers>

#include "csrc/io/weight_text.h"

namespace cmrf {
namespace {

// A whole multiplier is kept with all its digits, so this is as large as the count of any formula.
constexpr int64_t kMaxMultiplierBits = kMaxVariables;

constexpr const char* kWithoutWeights = "; turn weights off to read the clauses alone";

// Ganak writes such a number as "1/2+4i" or as "0.5 + 4i".
bool is_complex(std::string_view word, std::string_view rest) {
  return word.ends_with('i') ||
         (trimmed(rest).find_first_of("+-") == 0 && rest.find('i') != std::string_view::npos);
}

// `word` is the one that the scanner has just passed.
ScaledDecimal checked_weight(const LineScanner& in, std::string_view word, const char* noun) {
  const std::optional<ScaledDecimal> weight = parse_weight(word);
  if (is_complex(word, in.rest_of_line())) {
    in.fail("a complex ", noun, " is not supported", kWithoutWeights);
  }
  if (!weight) {
    in.fail_expecting(concat("a ", noun, " such as 0.3, 1.2e+4 or 3/10").c_str(), word);
  }
  if (weight->digits < 0) {
    in.fail("the ", noun, " ", printable(word), " is negative, so it gives no probability",
            kWithoutWeights);
  }
  return *weight;
}

void read_end(LineScanner& in) {
  if (trimmed(in.rest_of_line()) != "0") {
    in.expect_end();
  }
}

Multiplier power_of_two(const LineScanner& in, std::string_view exponent) {
  const int64_t doublings = in.integer(exponent, "an exponent of 2");
  return {static_cast<double>(doublings) * std::numbers::ln2,
          doublings >= 0 ? std::optional(WholeNumber{"1", doublings}) : std::nullopt};
}

Multiplier read_multiplier(LineScanner& in, Directive directive) {
  constexpr std::string_view kPower = "2**";  // as older releases of Arjun write it
  const std::string_view word = in.next_word();
  if (directive == Directive::kShift) {
    return power_of_two(in, word);
  }
  if (word.starts_with(kPower)) {
    return power_of_two(in, word.substr(kPower.size()));
  }
  const auto log = static_cast<double>(checked_weight(in, word, "multiplier").log());
  if (log == 0) {
    return {};
  }
  return {log, is_digits(word) ? std::optional(WholeNumber{std::string(word)}) : std::nullopt};
}

}  // namespace

void reject_literal(const LineScanner& in, int64_t line, int64_t literal, int num_vars) {
  in.fail_at(line, "variable ", concat(literal).substr(literal < 0 ? 1 : 0),
             " is out of range: the header declares 1 to ", num_vars);
}

int64_t WeightLines::read(LineScanner& in, Directive directive) {
  const int64_t literal = in.next_integer("the literal of a weight");
  const std::string_view word = in.next_word();
  if (directive == Directive::kShortWeight && literal > 0 && parse_number<double>(word) == -1) {
    // Cachet's mark for a variable whose literals both weigh 1.
    lines_.push_back({in.line_number(), literal, 0, 0});
    lines_.push_back({in.line_number(), -literal, 0, 0});
  } else {
    const ScaledDecimal weight = checked_weight(in, word, "weight");
    const long double log_weight = weight.log();
    if (std::isfinite(log_weight) && std::abs(log_weight) > kLargestLogWeight) {
      in.fail("the weight ", printable(word), " is too far from 1 to keep its digits");
    }
    const long double value = weight.exponent == 0 ? weight.digits : std::exp(log_weight);
    lines_.push_back({in.line_number(), literal, static_cast<double>(log_weight),
                      value <= 1 ? static_cast<double>(std::log(1 - value)) : NAN});
  }
  read_end(in);
  return literal;
}

std::vector<int32_t> WeightLines::variables() const {
  std::vector<int32_t> result;
  result.reserve(lines_.size());
  for (const Line& line : lines_) {
    result.push_back(variable_of(from_dimacs_literal(line.literal)));
  }
  return result;
}

std::vector<double> WeightLines::log_weights(const LineScanner& in, int num_vars) const {
  for (const Line& line : lines_) {
    if (line.literal == 0 || line.literal > num_vars || line.literal < -num_vars) {
      reject_literal(in, line.number, line.literal, num_vars);
    }
  }
  std::vector<double> result(2 * static_cast<size_t>(num_vars));
  std::vector<bool> is_given(result.size());
  for (const Line& line : lines_) {
    const Literal literal = from_dimacs_literal(line.literal);
    if (is_given[literal] && result[literal] != line.log_weight) {
      in.fail_at(line.number, "literal ", line.literal, " already has another weight, from line ",
                 std::ranges::find(lines_, line.literal, &Line::literal)->number);
    }
    is_given[literal] = true;
    result[literal] = line.log_weight;
  }
  for (const Line& line : lines_) {
    if (const Literal other = from_dimacs_literal(-line.literal); !is_given[other]) {
      if (std::isnan(line.log_complement)) {
        in.fail_at(line.number, "the weight of ", line.literal,
                   " is above 1, so the missing weight of ", -line.literal,
                   " cannot be 1 minus it; give both");
      }
      result[other] = line.log_complement;
    }
  }
  return result;
}

void MultiplierLines::read(LineScanner& in, Directive directive) {
  Multiplier multiplier = read_multiplier(in, directive);
  read_end(in);
  if (std::isfinite(multiplier.log) &&
      std::abs(multiplier.log) > kMaxMultiplierBits * std::numbers::ln2) {
    in.fail("the multiplier is outside the limits of 2^-", kMaxMultiplierBits, " to 2^",
            kMaxMultiplierBits);
  }
  // CryptoMiniSat would keep the last line, and a reader might as well expect their product.
  if (line_ > 0 && multiplier != multiplier_) {
    in.fail("the file already has another multiplier, from line ", line_);
  }
  multiplier_ = std::move(multiplier);
  line_ = in.line_number();
}

}  // namespace cmrf
