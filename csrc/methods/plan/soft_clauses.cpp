#include "csrc/methods/plan/soft_clauses.h"

namespace cmrf {
namespace {

HardFormula with_room_for(const Formula& formula, int extra) {
  const int first_hidden = formula.num_vars + extra;
  check_size(
      int64_t{first_hidden} + formula.num_hidden,
      formula.clauses.size() + formula.soft_clauses.size() + std::ssize(formula.soft_clauses.items),
      std::ssize(formula.clauses.items) + 4 * std::ssize(formula.soft_clauses.items));
  HardFormula hard{first_hidden + formula.num_hidden, first_hidden, formula.clauses};
  for (Literal& literal : hard.clauses.items) {
    literal += variable_of(literal) >= formula.num_vars ? 2 * extra : 0;
  }
  // A given circuit knows nothing of the new columns.
  hard.circuit = formula.circuit && extra == 0 ? &*formula.circuit : nullptr;
  return hard;
}

void add_with(Ragged& clauses, std::span<const Literal> clause, Literal extra) {
  clauses.items.push_back(extra);
  clauses.push_back(clause);
}

}  // namespace

HardFormula with_helper_columns(const Formula& formula) {
  const Ragged& soft = formula.soft_clauses;
  HardFormula hard = with_room_for(formula, 2 * soft.size());
  for (int j = 0; j < soft.size(); ++j) {
    add_with(hard.clauses, soft[j], positive(formula.num_vars + j));
    for (const Literal literal : soft[j].subspan(1)) {
      add_with(hard.clauses, std::array{soft[j].front(), negated(literal)},
               positive(formula.num_features() + j));
    }
  }
  return hard;
}

HardFormula with_feature_columns(const Formula& formula) {
  const Ragged& soft = formula.soft_clauses;
  HardFormula hard = with_room_for(formula, soft.size());
  for (int j = 0; j < soft.size(); ++j) {
    const Literal violated = positive(formula.num_vars + j);
    add_with(hard.clauses, soft[j], violated);
    for (const Literal literal : soft[j]) {
      hard.clauses.push_back(std::array{negated(violated), negated(literal)});
    }
  }
  return hard;
}

}  // namespace cmrf
