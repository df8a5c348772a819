#pragma once

#include <cstdint>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"

namespace cmrf::dnnf {

// A simplified formula, and what its variables mean in the circuit.
struct Problem {
  int num_vars;
  Ragged clauses;
  // [variable], the shown literals equivalent to "variable is true": none for a hidden variable.
  Ragged outputs;
  // [variable], whether the shown variables determine it.
  std::vector<bool> decidable;
  // [variable], its place among the variables as the original clauses first mention them.
  std::vector<int32_t> appearance;
};

// Simplifies a formula step by step. Variables keep their numbers, but may leave the clauses.
class Preprocessor {
 public:
  // Propagates units, and drops unread hidden gates. `hidden` has one flag for each variable.
  Preprocessor(const Ragged& clauses, const std::vector<bool>& hidden, Budget& budget);

  const Ragged& clauses() const { return clauses_; }

  // Each step of these stops after about `work`.
  void simplify(int64_t work);
  void simplify_by_solving(int64_t work);

  Problem problem() const;

 private:
  void resolve(int64_t work);
  // Flags the variables that stand for no shown one.
  std::vector<bool> without_outputs() const;

  int num_vars_;
  std::vector<bool> hidden_;
  Budget& budget_;
  Ragged clauses_;
  std::vector<bool> determined_;
  std::vector<int32_t> images_;  // [original variable], the literal that stands for it now
  std::vector<int32_t> first_mention_;
};

}  // namespace cmrf::dnnf
