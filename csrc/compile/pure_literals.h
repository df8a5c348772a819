#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"
#include "csrc/compile/preprocessor.h"
#include "csrc/compile/propagator.h"

namespace cmrf::dnnf {

// Making a hidden literal true loses no projected solution if no open clause holds its negation.
// Without this, the spent helpers of an encoding by one-way implications stay in the component as a
// record of the decisions, and no two components are equal.
class PureLiterals {
 public:
  PureLiterals(const Problem& problem, Propagator& state, Budget& budget);

  // Assigns the pure literals of a satisfiable component at the current level, and propagates.
  void assign(std::span<const int32_t> variables);

 private:
  // Saves each hidden variable of a long clause from scanning it again.
  struct ClauseState {
    int64_t open_in = 0;  // A call of assign().
    int32_t satisfier = -1;
  };

  bool is_open_clause(int32_t clause);
  void enqueue(int32_t variable);
  bool try_assign(int32_t literal);

  const Problem& problem_;
  Propagator& state_;
  Budget& budget_;
  Ragged occurrences_;  // [literal], for the variables that cannot be decided on
  std::vector<ClauseState> clause_states_;
  int64_t num_calls_ = 0;
  std::vector<int32_t> queue_;
  std::vector<bool> queued_;
};

}  // namespace cmrf::dnnf
