#include "csrc/io/dimacs.h"

#include <cmath>

#include "csrc/io/name_lines.h"
#include "csrc/io/weight_lines.h"
#include "csrc/model/encodings.h"

namespace cmrf {
namespace {

class DimacsParser {
 public:
  DimacsParser(std::string_view text, const std::string& source, const DimacsOptions& options)
      : in_(text, source), options_(options) {}

  Formula parse() {
    while (in_.next_line()) {
      if (int64_t literal = 0; has_header() && in_.take_short_integer(literal)) {
        read_clauses(literal);
      } else if (const std::string_view word = in_.next_word(); ends_dimacs(word)) {
        break;
      } else if (!word.empty()) {
        read_line(word);
      }
    }
    check_end();
    formula_.names = names_.names(formula_.num_vars);
    formula_.multiplier = multiplier_.multiplier();
    if (!weights_.empty()) {
      formula_.log_weights = weights_.log_weights(in_, formula_.num_vars);
    }
    if (const std::vector<int32_t> shown = shown_variables();
        options_.projection && has_projection_) {
      formula_ = projected(formula_, shown);
    }
    forbid_zero_weights();
    return std::move(formula_);
  }

 private:
  void read_line(std::string_view word) {
    switch (const Directive directive = read_directive(word, in_)) {
      case Directive::kNone:
        return read_statement(word);
      case Directive::kComment:
        if (word == "c") {
          const std::string_view first = in_.next_word();
          names_.read(first, in_.rest_of_line());
        }
        return;
      case Directive::kWeight:
      case Directive::kShortWeight:
        if (options_.weights) {
          weights_.read(in_, directive);
        }
        return;
      case Directive::kMultiplier:
      case Directive::kShift:
        if (options_.weights) {
          multiplier_.read(in_, directive);
        }
        return;
      case Directive::kShow:
        has_projection_ = true;
        return read_variables(shown_);
      case Directive::kOptionallyShow:
        return read_variables(optional_);
    }
  }

  void read_statement(std::string_view word) {
    if (word == "p") {
      read_header();
    } else if (!has_header()) {
      in_.fail("expected the header 'p cnf VARIABLES CLAUSES' in plain or gzipped text, found ",
               printable(word));
    } else if (word.starts_with('x')) {
      read_xor(in_.integer(word.size() > 1 ? word.substr(1) : in_.next_word(), "a literal"));
    } else {
      read_clauses(in_.integer(word, "a literal"));
    }
  }

  void read_header() {
    if (const std::string_view format = in_.next_word(); format != "cnf") {
      in_.fail("the ", printable(format),
               " format is not supported; the header must be 'p cnf VARIABLES CLAUSES'");
    }
    const int64_t num_vars = in_.next_integer("the number of variables");
    const int64_t num_clauses = in_.next_integer("the number of clauses");
    in_.expect_end();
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

  // Returns whether the literal closes the clause.
  bool add_literal(int64_t literal) {
    if (literal == 0) {
      ++found_clauses_;
      return true;
    }
    if (literal > formula_.num_vars || literal < -formula_.num_vars) {
      reject_literal(in_, in_.line_number(), literal, formula_.num_vars);
    }
    if (std::ssize(formula_.clauses.items) + std::ssize(clause_) >= kMaxLiterals) {
      in_.fail("the file is past the limit of ", kMaxLiterals, " literals");
    }
    clause_.push_back(from_dimacs_literal(literal));
    return false;
  }

  void add_clause(std::span<const Literal> clause) {
    if (formula_.clauses.size() >= kMaxClauses) {
      in_.fail("the file is past the limit of ", kMaxClauses, " clauses");
    }
    formula_.clauses.push_back(clause);
  }

  void read_clauses(int64_t first_literal) {
    for (int64_t literal = first_literal;; literal = in_.next_integer("a literal")) {
      if (add_literal(literal)) {
        add_clause(clause_);
        clause_.clear();
      }
      if (in_.at_line_end()) {
        return;
      }
    }
  }

  void read_xor(int64_t literal) {
    if (!clause_.empty()) {
      in_.fail("an XOR starts before the closing 0 of the previous clause");
    }
    while (!add_literal(literal)) {
      literal = in_.next_integer("a literal or the closing 0");
    }
    in_.expect_end();
    try {
      add_xor(formula_, clause_, true);
    } catch (const std::invalid_argument&) {
      in_.fail("written as clauses, this XOR takes the file past the limits of ", kMaxVariables,
               " variables, ", kMaxClauses, " clauses and ", kMaxLiterals, " literals");
    }
    clause_.clear();
  }

  void read_variables(std::vector<int32_t>& list) {
    for (std::string_view word = in_.next_word(); !word.empty() && word != "0";
         word = in_.next_word()) {
      const int64_t number = in_.integer(word, "a variable to show");
      if (number <= 0) {
        in_.fail("expected a variable to show, found ", number);
      }
      if (number > largest_shown_) {
        largest_shown_ = number;
        line_of_largest_shown_ = in_.line_number();
      }
      list.push_back(static_cast<int32_t>(number - 1));
    }
    in_.expect_end();
  }

  // The shown variables determine the optional ones, so showing one changes no count by itself.
  // Ganak counts the weights of both, and here a weight needs a column.
  std::vector<int32_t> shown_variables() {
    if (largest_shown_ > formula_.num_vars) {
      reject_literal(in_, line_of_largest_shown_, largest_shown_, formula_.num_vars);
    }
    std::ranges::sort(optional_);
    std::ranges::copy_if(weights_.variables(), std::back_inserter(shown_),
                         [&](int32_t v) { return std::ranges::binary_search(optional_, v); });
    std::ranges::sort(shown_);
    return {shown_.begin(), std::ranges::unique(shown_).begin()};
  }

  // A weight of 0 becomes a clause, so that every logarithm stays finite. This comes after the
  // projection because Ganak drops all weights of hidden variables, even those of 0.
  void forbid_zero_weights() {
    for (Literal literal = 0; literal < std::ssize(formula_.log_weights); ++literal) {
      if (std::isinf(formula_.log_weights[literal])) {
        formula_.log_weights[literal] = 0;
        add_clause(std::array{negated(literal)});
      }
    }
    if (std::isinf(formula_.multiplier.log)) {
      formula_.multiplier = {};
      add_clause({});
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

  bool has_header() const { return declared_clauses_ >= 0; }

  LineScanner in_;
  DimacsOptions options_;
  Formula formula_;
  std::vector<Literal> clause_;
  int64_t declared_clauses_ = -1;
  int64_t found_clauses_ = 0;
  // Annotations may come before the header, so they are checked at the end.
  WeightLines weights_;
  MultiplierLines multiplier_;
  NameLines names_;
  std::vector<int32_t> shown_;
  std::vector<int32_t> optional_;
  int64_t largest_shown_ = 0;
  int64_t line_of_largest_shown_ = 0;
  bool has_projection_ = false;
};

}  // namespace

Formula parse_dimacs(std::string_view text, const std::string& source,
                     const DimacsOptions& options) {
  return DimacsParser(text, source, options).parse();
}

}  // namespace cmrf
