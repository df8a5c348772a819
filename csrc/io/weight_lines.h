// The weights of a DIMACS file. Only their logarithms are kept, so they may be far past a double.
#pragma once

#include "csrc/io/directives.h"
#include "csrc/model/formula.h"

namespace cmrf {

// A weight is kept as its logarithm in a double, which holds about six of its digits at this size.
// Past it, two different weights could become the same.
inline constexpr double kLargestLogWeight = 1e10;

// For a literal, from that line, which is of none of the header's variables.
[[noreturn]] void reject_literal(const LineScanner& in, int64_t line, int64_t literal,
                                 int num_vars);

// Weights may come before the header, so they are collected first and checked at the end.
class WeightLines {
 public:
  // Reads the arguments of a weight's directive, "LITERAL WEIGHT" with or without a closing 0, and
  // returns the literal.
  int64_t read(LineScanner& in, Directive directive);

  bool empty() const { return lines_.empty(); }

  // The variables that have a line, counted from 0, in no order.
  std::vector<int32_t> variables() const;

  // [literal], with -inf for a weight of 0.
  std::vector<double> log_weights(const LineScanner& in, int num_vars) const;

 private:
  struct Line {
    int64_t number;
    int64_t literal;
    double log_weight;
    double log_complement;  // of 1 - W; NaN above 1
  };

  std::vector<Line> lines_;
};

// The factor by which a preprocessor has made the count smaller, and which puts it right again.
class MultiplierLines {
 public:
  // Reads the argument of a multiplier's directive, with or without a closing 0.
  void read(LineScanner& in, Directive directive);

  // Its logarithm is -inf if it is 0.
  const Multiplier& multiplier() const { return multiplier_; }

 private:
  Multiplier multiplier_;
  int64_t line_ = 0;
};

}  // namespace cmrf
