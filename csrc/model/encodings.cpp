#include "csrc/model/encodings.h"

#include <algorithm>
#include <bit>

namespace cmrf {
namespace {

// Up to these sizes a constraint needs no helper, so every method can take it.
constexpr size_t kLongestPairwise = 48;
constexpr size_t kLongestDirectXor = 4;

// The constants of a counter's edges. They are each other's negation.
constexpr Literal kTrue = -2;
constexpr Literal kFalse = -1;

void add_clause(Formula& formula, std::span<const Literal> clause) {
  if (std::ranges::find(clause, kTrue) == clause.end()) {
    std::ranges::remove_copy(clause, std::back_inserter(formula.clauses.items), kFalse);
    formula.clauses.end_list();
  }
}

void add_clause(Formula& formula, std::initializer_list<Literal> clause) {
  add_clause(formula, std::span(clause));
}

void check_room(const Formula& formula, int64_t helpers, int64_t clauses, int64_t literals) {
  check_size(formula.num_vars + formula.num_hidden + helpers, formula.clauses.size() + clauses,
             std::ssize(formula.clauses.items) + literals);
}

Literal new_helper(Formula& formula) { return positive(formula.num_vars + formula.num_hidden++); }

// A sequential counter: after each literal, at_least[j] says that j or more so far are true.
void add_counter(Formula& formula, std::span<const Literal> literals, int least, int most) {
  const auto count = static_cast<int>(literals.size());
  const int top = most < count ? most + 1 : least;
  const int64_t cells = int64_t{count} * top;
  check_room(formula, cells, 4 * cells, 10 * cells);
  std::vector<Literal> at_least(top + 1, kFalse);
  at_least[0] = kTrue;
  for (int seen = 1; seen <= count; ++seen) {
    const Literal literal = literals[seen - 1];
    for (int j = std::min(seen, top); j >= 1; --j) {
      // Bounds that already decide a cell leave it a constant.
      const Literal next = j > most                      ? kFalse
                           : j <= least - (count - seen) ? kTrue
                                                         : new_helper(formula);
      add_clause(formula, {negated(at_least[j]), next});
      add_clause(formula, {negated(at_least[j - 1]), negated(literal), next});
      add_clause(formula, {negated(next), at_least[j], literal});
      add_clause(formula, {negated(next), at_least[j - 1]});
      at_least[j] = next;
    }
  }
}

void add_direct_xor(Formula& formula, std::span<const Literal> literals, bool parity) {
  std::vector<Literal> clause(literals.size());
  for (unsigned values = 0; values < (1U << literals.size()); ++values) {
    if ((std::popcount(values) % 2 == 1) != parity) {
      for (size_t k = 0; k < literals.size(); ++k) {
        clause[k] = ((values >> k) & 1U) != 0 ? negated(literals[k]) : literals[k];
      }
      add_clause(formula, clause);
    }
  }
}

}  // namespace

void add_cardinality(Formula& formula, std::span<const Literal> literals, int64_t least,
                     int64_t most) {
  const int64_t count = std::ssize(literals);
  least = std::max<int64_t>(least, 0);
  most = std::min(most, count);
  if (least > most) {
    return formula.clauses.end_list();
  }
  // The counter is as tall as the highest bound, so count the false literals if that is lower.
  if ((most < count ? most : least) > (least > 0 ? count - least : count - most)) {
    std::vector<Literal> negations(literals.size());
    std::ranges::transform(literals, negations.begin(), negated);
    return add_cardinality(formula, negations, count - most, count - least);
  }
  if (least == 1) {
    add_clause(formula, literals);
    least = 0;
  }
  if (most == 0) {
    for (const Literal literal : literals) {
      add_clause(formula, {negated(literal)});
    }
  } else if (least == 0 && most == 1 && literals.size() <= kLongestPairwise) {
    for (size_t i = 0; i < literals.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        add_clause(formula, {negated(literals[j]), negated(literals[i])});
      }
    }
  } else if (least > 0 || most < count) {
    add_counter(formula, literals, static_cast<int>(least), static_cast<int>(most));
  }
  check_room(formula, 0, 0, 0);
}

void add_xor(Formula& formula, std::span<const Literal> literals, bool parity) {
  const int64_t count = std::ssize(literals);
  check_room(formula, count, 4 * count, 12 * count);
  std::vector<Literal> left(literals.begin(), literals.end());
  while (left.size() > kLongestDirectXor) {
    const Literal both = new_helper(formula);
    add_direct_xor(formula, std::array{left.end()[-2], left.end()[-1], both}, false);
    left.pop_back();
    left.back() = both;
  }
  add_direct_xor(formula, left, parity);
}

}  // namespace cmrf
