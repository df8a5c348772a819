#pragma once

#include <cmrf/errors.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace cmrf {

/// DIMACS literals: k says that variable k is 1, and -k that it is 0. Variable k is column k - 1.
using Literals = std::vector<int64_t>;
using Clauses = std::vector<Literals>;

class Constraints;
struct Formula;

/// Collects constraints without writing CNF. The helper variables that some of them need are
/// hidden: they show in no sample and change no probability.
class CMRF_API ConstraintBuilder {
 public:
  explicit ConstraintBuilder(int64_t num_vars);
  ConstraintBuilder(ConstraintBuilder&&) noexcept;
  ConstraintBuilder& operator=(ConstraintBuilder&&) noexcept;
  ~ConstraintBuilder();

  ConstraintBuilder& clause(const Literals& literals);
  ConstraintBuilder& exactly_one(const Literals& literals);
  ConstraintBuilder& exactly(int64_t k, const Literals& literals);
  ConstraintBuilder& at_most(int64_t k, const Literals& literals);
  ConstraintBuilder& at_least(int64_t k, const Literals& literals);
  ConstraintBuilder& implies(int64_t premise, int64_t conclusion);
  ConstraintBuilder& equivalent(int64_t a, int64_t b);
  /// An odd number of the literals is true, or an even number if `odd` is false.
  ConstraintBuilder& parity(const Literals& literals, bool odd = true);

  Constraints build() const;

  /// The encoding so far. Hidden variables are numbered after the others.
  int64_t num_vars() const;
  int64_t num_hidden() const;
  Clauses clauses() const;

 private:
  std::unique_ptr<Formula> formula_;
};

}  // namespace cmrf
