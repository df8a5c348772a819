// A formula as the user gave it, with its clauses in their order and form.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/model/circuit.h"
#include "kernels/formula_view.h"

namespace cmrf {

using kernels::is_negative;
using kernels::Literal;
using kernels::negated;
using kernels::positive;
using kernels::variable_of;

// With these and kMaxVariables, every array that a plan derives has 32-bit indices.
inline constexpr int64_t kMaxClauses = int64_t{1} << 26;
inline constexpr int64_t kMaxLiterals = int64_t{1} << 27;

// digits * 2^doublings
struct WholeNumber {
  std::string digits = "1";
  int64_t doublings = 0;

  bool operator==(const WholeNumber&) const = default;
};

// A factor in the weight of every solution. It changes counts and log Z, and no probability.
struct Multiplier {
  double log = 0;
  std::optional<WholeNumber> whole = WholeNumber{};  // if it is known to be one, for exact counts

  bool operator==(const Multiplier&) const = default;
};

struct Formula {
  int num_vars = 0;  // those that samples show
  // Further variables, numbered after those. An assignment counts once if some values of them
  // complete it to a solution.
  int num_hidden = 0;
  Ragged clauses;
  // Features beyond single variables: each is 1 where its clause is violated, and has a weight.
  Ragged soft_clauses;

  std::vector<double> log_weights;    // [literal] finite, from a file; or empty
  std::vector<int32_t> file_numbers;  // [variable] its number before projection; or empty
  std::vector<std::string> names;     // [variable] the file's bytes, "" if it has none; or empty
  std::optional<Circuit> circuit;     // from another compiler, with exactly the solutions
  Multiplier multiplier;              // finite, from a file

  // Whether its file has weights other than 1 and 0.
  bool is_weighted() const {
    return std::ranges::any_of(log_weights, [](double weight) { return weight != 0; });
  }

  int num_features() const { return num_vars + soft_clauses.size(); }
  int32_t file_number(int v) const { return file_numbers.empty() ? v + 1 : file_numbers[v]; }
};

inline Literal with_variable(Literal literal, int variable) {
  return positive(variable) + (is_negative(literal) ? 1 : 0);
}

using DimacsClauses = std::vector<std::vector<int64_t>>;

inline Literal from_dimacs_literal(int64_t literal) {
  return static_cast<Literal>(2 * (std::abs(literal) - 1) + (literal < 0 ? 1 : 0));
}

inline int64_t to_dimacs_literal(Literal literal) {
  return is_negative(literal) ? -(variable_of(literal) + 1) : variable_of(literal) + 1;
}

// Throws if a formula of this size is past the limits.
void check_size(int64_t num_vars, int64_t num_clauses, int64_t num_literals);

// Checks each literal. name() says in a message what the clause is.
std::vector<Literal> from_dimacs_clause(std::span<const int64_t> clause, int64_t num_vars,
                                        const std::function<std::string()>& name);

// Likewise. Messages call the list `name`.
Ragged from_dimacs_clauses(const DimacsClauses& clauses, int64_t num_vars, const char* name);
DimacsClauses to_dimacs_clauses(const Ragged& clauses);

// Throws if the formula has hidden variables, for which `operation` has no column.
void require_all_shown(const Formula& formula, const char* operation);

// Hides all variables but `shown`, which are numbered from 0 in that order. A given circuit is of
// the variables that were shown before, so it is left behind.
Formula projected(const Formula& formula, std::span<const int32_t> shown);

// Each shown variable's name, or none, and a line feed.
std::string name_list(const Formula& formula);

// "(1 -2 3)", shortened if it is long.
std::string describe_clause(std::span<const Literal> clause);

}  // namespace cmrf
