#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "csrc/compile/budget.h"
#include "csrc/compile/propagator.h"
#include "csrc/compile/satisfiability.h"
#include "csrc/compile/variable_heap.h"

namespace cmrf::dnnf {

// Conflict-driven clause learning on top of the decisions that the caller has made in `state`.
class Solver {
 public:
  Solver(Propagator& state, Budget& budget);

  // Looks for values of `scope` that extend the assignment without a conflict, for at most `work`.
  // Returns at the level it was called at, where it may have added implied literals. After
  // kUnsatisfiable the caller must backtrack from that level.
  Satisfiability extend(std::span<const int32_t> scope, int64_t work = kUnlimited);

  // The true literal of `variable` in the last successful extension whose scope held it.
  int32_t witness(int32_t variable) const { return witness_[variable]; }

  // Asks that `literal` be tried before its negation.
  void prefer(int32_t literal) { phases_[variable_of(literal)] = literal; }

  // Roughly the number of recent conflicts that involved `variable`.
  int64_t activity(int32_t variable) const { return -queue_.key(variable) / bump_; }

 private:
  bool follow_phases(std::span<const int32_t> scope);
  Satisfiability search(std::span<const int32_t> scope, int floor, int64_t deadline);
  bool decide_most_active();
  void backtrack(int level);
  void learn_from_conflict(int floor);
  bool derive_first_uip();
  void minimize();
  bool is_redundant(int32_t literal, int depth);
  int count_levels();
  void mark(int32_t variable, uint8_t value);
  void decay();

  Propagator& state_;
  Budget& budget_;
  std::vector<int32_t> phases_;
  std::vector<int32_t> witness_;
  std::vector<uint8_t> in_scope_;
  // Keys are negated activities, in fixed point so that every machine makes the same decisions.
  VariableHeap<int64_t> queue_;
  int64_t bump_;
  int64_t conflicts_ = 0;
  int64_t forget_interval_ = 2000;
  int64_t next_forget_ = 2000;
  std::vector<int32_t> clause_;
  std::vector<uint8_t> marks_;
  std::vector<int32_t> marked_;
  // Learned above level 0, where they cannot stay assigned.
  std::vector<int32_t> pending_units_;
};

}  // namespace cmrf::dnnf
