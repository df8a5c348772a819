#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "csrc/compile/budget.h"
#include "csrc/compile/builder.h"
#include "csrc/compile/component_cache.h"
#include "csrc/compile/preprocessor.h"
#include "csrc/compile/propagator.h"
#include "csrc/compile/pure_literals.h"
#include "csrc/compile/solver.h"
#include "csrc/compile/splitter.h"

namespace cmrf::dnnf {

// Exhaustive search with component caching, whose trace is the circuit.
//
// It enters a branch only with a solution in hand. That makes learned clauses safe beside the
// cache: they can mislead a component only when another component is unsatisfiable. It also means
// that no work is ever taken back, and that a component of hidden variables is simply true.
class Search {
 public:
  // Decides the variable of the lowest rank first, and the most constrained among equals.
  Search(const Problem& problem, std::vector<int32_t> ranks, Budget& budget);

  // Goes on for about `work`. Returns nothing if it has not finished, and can then be called again.
  std::optional<Verdict> run(int64_t work, int64_t max_bytes);

  int64_t bytes() const { return builder_.bytes() + cache_.bytes() + frame_bytes_; }

 private:
  // A component being compiled. Its decision is at the level of its index in `frames_`.
  struct Frame {
    Component component;
    int32_t decision = 0;
    int side = 0;
    Branch branches[2];
    size_t pending_begin = 0;  // The components of the current branch lie from here in `pending_`.
  };

  Frame& top() { return frames_[state_.level()]; }
  void expand_branch();
  void visit(const Component& component);
  void finish_branch();
  int32_t choose_variable(const Component& component) const;
  void emit(int32_t literal, Branch& branch) const;
  int32_t compile_free_variable(int32_t variable);
  int32_t compile_clause(std::span<const int32_t> clause);
  void check_memory(int64_t max_bytes) const;

  const Problem& problem_;
  std::vector<int32_t> ranks_;
  Budget& budget_;
  Propagator state_;
  Solver solver_;
  PureLiterals pure_literals_;
  Splitter splitter_;
  ComponentCache cache_;
  Builder builder_;
  std::vector<int32_t> variables_;
  std::vector<Frame> frames_;
  int64_t frame_bytes_ = 0;
  std::vector<Component> pending_;
};

}  // namespace cmrf::dnnf
