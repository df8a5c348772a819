#include <cmrf/builder.h>

#include "csrc/base/text.h"
#include "csrc/model/encodings.h"

namespace cmrf {
namespace {

std::vector<Literal> checked(const Formula& formula, const Literals& literals) {
  return from_dimacs_clause(literals, formula.num_vars, [] { return "the constraint"; });
}

std::vector<Literal> counted(const Formula& formula, int64_t k, const Literals& literals) {
  require(k >= 0, "k must not be negative, got ", k);
  return checked(formula, literals);
}

}  // namespace

ConstraintBuilder::ConstraintBuilder(int64_t num_vars) : formula_(std::make_unique<Formula>()) {
  check_size(num_vars, 0, 0);
  formula_->num_vars = static_cast<int>(num_vars);
}

ConstraintBuilder::ConstraintBuilder(ConstraintBuilder&&) noexcept = default;
ConstraintBuilder& ConstraintBuilder::operator=(ConstraintBuilder&&) noexcept = default;
ConstraintBuilder::~ConstraintBuilder() = default;

ConstraintBuilder& ConstraintBuilder::clause(const Literals& literals) {
  formula_->clauses.push_back(checked(*formula_, literals));
  return *this;
}

ConstraintBuilder& ConstraintBuilder::exactly_one(const Literals& literals) {
  return exactly(1, literals);
}

ConstraintBuilder& ConstraintBuilder::exactly(int64_t k, const Literals& literals) {
  add_cardinality(*formula_, counted(*formula_, k, literals), k, k);
  return *this;
}

ConstraintBuilder& ConstraintBuilder::at_most(int64_t k, const Literals& literals) {
  add_cardinality(*formula_, counted(*formula_, k, literals), 0, k);
  return *this;
}

ConstraintBuilder& ConstraintBuilder::at_least(int64_t k, const Literals& literals) {
  add_cardinality(*formula_, counted(*formula_, k, literals), k, std::ssize(literals));
  return *this;
}

ConstraintBuilder& ConstraintBuilder::implies(int64_t premise, int64_t conclusion) {
  const std::vector<Literal> both = checked(*formula_, {premise, conclusion});
  formula_->clauses.push_back(std::array{negated(both[0]), both[1]});
  return *this;
}

ConstraintBuilder& ConstraintBuilder::equivalent(int64_t a, int64_t b) {
  return parity({a, b}, false);
}

ConstraintBuilder& ConstraintBuilder::parity(const Literals& literals, bool odd) {
  add_xor(*formula_, checked(*formula_, literals), odd);
  return *this;
}

int64_t ConstraintBuilder::num_vars() const { return formula_->num_vars; }
int64_t ConstraintBuilder::num_hidden() const { return formula_->num_hidden; }
Clauses ConstraintBuilder::clauses() const { return to_dimacs_clauses(formula_->clauses); }

}  // namespace cmrf
