#include "csrc/io/dimacs_writer.h"

#include <cmath>

#include "csrc/io/dimacs.h"
#include "csrc/io/weight_lines.h"
#include "csrc/io/weight_text.h"

namespace cmrf {
namespace {

double log_sigmoid(double x) { return std::min(x, 0.0) - std::log1p(std::exp(-std::abs(x))); }

// The logarithms of a variable's two weights. They are probabilities, as most tools expect, unless
// one of them has to stay 0.
std::array<double, 2> log_weights_of(double logit, std::span<const double, 2> before) {
  const bool is_forced = std::isinf(before[0]) || std::isinf(before[1]);
  if (!is_forced) {
    return {log_sigmoid(logit), log_sigmoid(-logit)};
  }
  const double finite = std::isinf(logit) ? 0 : logit;
  return {std::isinf(before[0]) ? before[0] : finite, std::isinf(before[1]) ? before[1] : -finite};
}

std::string weight_lines(const Formula& formula, std::span<const double> logits,
                         std::span<const double> before, std::string_view line_end) {
  std::string text;
  for (int v = 0; v < formula.num_vars; ++v) {
    const int32_t number = formula.file_number(v);
    require(std::isinf(logits[v]) || std::abs(logits[v]) <= kLargestLogWeight,
            "cannot write the logit ", logits[v], " of variable ", number, " as a weight");
    const auto pair = log_weights_of(logits[v], before.subspan(positive(number - 1)).first<2>());
    for (const int side : {0, 1}) {
      text += "c p weight " + std::to_string(side == 0 ? number : -number) + " " +
              weight_text(pair[side]) + " 0";
      text += line_end;
    }
  }
  return text;
}

}  // namespace

std::string with_logits(std::string_view dimacs_text, const Formula& formula,
                        std::span<const double> logits) {
  require(std::ssize(logits) == formula.num_vars, "expected ", formula.num_vars, " logits, got ",
          logits.size());
  const int total = formula.num_vars + formula.num_hidden;
  std::vector<bool> is_shown(total);
  for (int v = 0; v < formula.num_vars; ++v) {
    is_shown[formula.file_number(v) - 1] = true;
  }

  LineScanner in(dimacs_text, "the formula");
  WeightLines old_weights;
  std::string text;
  size_t header_end = 0;
  for (size_t start = 0; in.next_line(); start = in.position()) {
    const std::string_view word = in.next_word();
    if (ends_dimacs(word)) {
      text += dimacs_text.substr(start);
      break;
    }
    if (const Directive directive = read_directive(word, in);
        directive == Directive::kWeight || directive == Directive::kShortWeight) {
      if (is_shown.at(std::abs(old_weights.read(in, directive)) - 1)) {
        continue;
      }
    }
    text += dimacs_text.substr(start, in.position() - start);
    header_end = word == "p" && header_end == 0 ? text.size() : header_end;
  }

  if (header_end == text.size() && !text.ends_with('\n') && !text.ends_with('\r')) {
    text += '\n';
    ++header_end;
  }
  const char* line_end =
      std::string_view(text).substr(0, header_end).ends_with("\r\n") ? "\r\n" : "\n";
  const std::vector<double> before = old_weights.log_weights(in, total);
  return text.insert(header_end, weight_lines(formula, logits, before, line_end));
}

}  // namespace cmrf
