#include "csrc/formula/dimacs.h"

#include <cmath>
#include <map>

#include "csrc/formula/encodings.h"
#include "csrc/formula/line_scanner.h"

namespace cmrf {
namespace {

class DimacsParser {
 public:
  DimacsParser(std::string_view text, const std::string& source) : in_(text, source) {}

  Formula parse(const DimacsOptions& options) {
    while (in_.next_line()) {
      const std::string_view word = in_.next_word();
      if (word == "%") {
        break;
      }
      read_line(word);
    }
    check_end();
    for (const auto& [literal, weight] : weights_) {
      check_variable(literal, weight.line);
    }
    std::vector<int32_t> shown;
    for (const auto& [number, line] : shown_) {
      check_variable(number, line);
      shown.push_back(static_cast<int32_t>(number - 1));
    }
    if (options.weights && !weights_.empty()) {
      apply_weights();
    }
    return options.projection && has_projection_ ? projected(formula_, shown) : std::move(formula_);
  }

 private:
  struct Weight {
    long double value;  // Weights below a double's range occur, and only their logarithm is kept.
    int64_t line;
  };

  void read_line(std::string_view word) {
    if (word == "c") {
      read_comment();
    } else if (word == "p") {
      read_header();
    } else if (word == "w") {
      read_weight();
    } else if (word.starts_with('x')) {
      read_xor(word.size() > 1 ? word.substr(1) : in_.next_word());
    } else if (!word.starts_with('c')) {
      for (; !word.empty(); word = in_.next_word()) {
        if (add_literal(word)) {
          formula_.clauses.push_back(clause_);
          clause_.clear();
        }
      }
    }
  }

  void read_comment() {
    const std::string_view first = in_.next_word();
    const std::string_view second = in_.next_word();
    if (first == "ind" && parse_number<int64_t>(second)) {
      read_projection(second);
    } else if (first == "p" && second == "show") {
      read_projection(in_.next_word());
    } else if (first == "p" && second == "weight") {
      read_weight();
    }
  }

  void read_header() {
    if (const std::string_view format = in_.next_word(); format != "cnf") {
      in_.fail("the ", printable(format),
               " format is not supported; the header must be 'p cnf VARIABLES CLAUSES'");
    }
    const int64_t num_vars = in_.integer(in_.next_word(), "the number of variables");
    const int64_t num_clauses = in_.integer(in_.next_word(), "the number of clauses");
    expect_end(in_.next_word());
    if (num_vars < 0 || num_vars > kMaxVariables || num_clauses < 0 || num_clauses > kMaxClauses) {
      in_.fail(num_vars, " variables and ", num_clauses, " clauses are outside the limits of 0 to ",
               kMaxVariables, " variables and 0 to ", kMaxClauses, " clauses");
    }
    if (has_header() && (num_vars != formula_.num_vars || num_clauses != declared_clauses_)) {
      in_.fail("this header differs from the earlier 'p cnf ", formula_.num_vars, " ",
               declared_clauses_, "'");
    }
    formula_.num_vars = static_cast<int>(num_vars);
    declared_clauses_ = num_clauses;
  }

  // Returns whether the word closes the clause.
  bool add_literal(std::string_view word) {
    if (!has_header()) {
      in_.fail("expected the header 'p cnf VARIABLES CLAUSES' in plain UTF-8 or ASCII text, found ",
               printable(word));
    }
    const int64_t literal = in_.integer(word, "a literal");
    if (literal == 0) {
      ++found_clauses_;
      return true;
    }
    check_variable(literal, in_.line_number());
    if (std::ssize(formula_.clauses.items) + std::ssize(clause_) >= kMaxLiterals) {
      in_.fail("the file is past the limit of ", kMaxLiterals, " literals");
    }
    clause_.push_back(from_dimacs_literal(literal));
    return false;
  }

  void read_xor(std::string_view word) {
    if (!clause_.empty()) {
      in_.fail("an XOR starts before the closing 0 of the previous clause");
    }
    while (!add_literal(word)) {
      word = in_.next_word();
    }
    expect_end(in_.next_word());
    add_xor(formula_, clause_, true);
    clause_.clear();
  }

  void read_projection(std::string_view word) {
    has_projection_ = true;
    for (; !word.empty() && word != "0"; word = in_.next_word()) {
      const int64_t number = in_.integer(word, "a variable to show");
      if (number <= 0) {
        in_.fail("expected a variable to show, found ", number);
      }
      shown_.emplace(number, in_.line_number());
    }
    expect_end(in_.next_word());
  }

  void read_weight() {
    const int64_t literal = in_.integer(in_.next_word(), "the literal of a weight");
    const std::string_view word = in_.next_word();
    const size_t slash = std::min(word.find('/'), word.size());
    const auto numerator = parse_number<long double>(word.substr(0, slash));
    const auto denominator =
        slash < word.size() ? parse_number<long double>(word.substr(slash + 1)) : 1;
    const long double value = numerator && denominator ? *numerator / *denominator : NAN;
    const std::string_view closing = in_.next_word();
    expect_end(closing == "0" ? in_.next_word() : closing);
    if (value == -1) {  // Cachet's mark of an unweighted variable.
      return;
    }
    if (!std::isfinite(value) || value < 0) {
      in_.fail("expected a weight of at least 0, such as 0.3, 1.2e+4 or 3/10, found ",
               printable(word));
    }
    const auto [earlier, is_new] = weights_.emplace(literal, Weight{value, in_.line_number()});
    if (!is_new && earlier->second.value != value) {
      in_.fail("literal ", literal, " already has another weight, from line ",
               earlier->second.line);
    }
  }

  // A weight of 0 becomes a unit clause, so that every logit stays finite.
  void apply_weights() {
    formula_.log_weights.assign(2 * static_cast<size_t>(formula_.num_vars), 0);
    const auto apply = [&](Literal literal, long double value) {
      if (value > 0) {
        formula_.log_weights[literal] = static_cast<double>(std::log(value));
      } else {
        formula_.clauses.push_back(std::array{negated(literal)});
      }
    };
    for (const auto& [literal, weight] : weights_) {
      apply(from_dimacs_literal(literal), weight.value);
      if (!weights_.contains(-literal)) {
        if (weight.value > 1) {
          in_.fail_at(weight.line, "the weight of ", literal,
                      " is above 1, so the missing weight of ", -literal,
                      " cannot be 1 minus it; give both");
        }
        apply(from_dimacs_literal(-literal), 1 - weight.value);
      }
    }
  }

  void check_variable(int64_t literal, int64_t line) const {
    if (literal == 0 || literal > formula_.num_vars || literal < -formula_.num_vars) {
      in_.fail_at(line, "variable ", concat(literal).substr(literal < 0 ? 1 : 0),
                  " is out of range: the header declares 1 to ", formula_.num_vars);
    }
  }

  void check_end() const {
    if (!has_header()) {
      in_.fail("the file ends without a header 'p cnf VARIABLES CLAUSES'");
    }
    if (!clause_.empty()) {
      in_.fail("the file ends before the closing 0 of a clause");
    }
    if (found_clauses_ != declared_clauses_) {
      in_.fail(declared_clauses_, " clauses declared, ", found_clauses_, " found");
    }
  }

  void expect_end(std::string_view word) const {
    if (!word.empty()) {
      in_.fail("expected the end of the line, found ", printable(word));
    }
  }

  bool has_header() const { return declared_clauses_ >= 0; }

  LineScanner in_;
  Formula formula_;
  std::vector<Literal> clause_;
  int64_t declared_clauses_ = -1;
  int64_t found_clauses_ = 0;
  // Annotations may come before the header, so they are checked at the end.
  std::map<int64_t, Weight> weights_;
  std::map<int64_t, int64_t> shown_;  // to the line
  bool has_projection_ = false;
};

}  // namespace

Formula parse_dimacs(std::string_view text, const std::string& source,
                     const DimacsOptions& options) {
  return DimacsParser(text, source).parse(options);
}

}  // namespace cmrf
