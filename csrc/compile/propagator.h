#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/budget.h"
#include "csrc/model/cnf.h"

namespace cmrf::dnnf {

// A partial assignment in decision levels, with unit propagation over two watched literals.
class Propagator {
 public:
  using ClauseRef = int32_t;
  static constexpr ClauseRef kNoClause = -1;

  // Propagates the formula's units.
  Propagator(int num_vars, const Ragged& clauses, Budget& budget);

  int num_vars() const { return static_cast<int>(origins_.size()); }
  bool is_true(int32_t literal) const { return values_[literal] > 0; }
  bool is_false(int32_t literal) const { return values_[literal] < 0; }
  bool is_open(int32_t literal) const { return values_[literal] == 0; }
  // Whether a conflict arose with no decision made.
  bool refuted() const { return refuted_; }

  int level() const { return static_cast<int>(level_begin_.size()); }
  int level_of(int32_t literal) const { return origins_[variable_of(literal)].level; }
  std::span<const int32_t> trail() const { return trail_; }
  // The true literals of the levels from `first_level` on, in the order of their assignment.
  std::span<const int32_t> trail_from(int first_level) const {
    return trail().subspan(first_level == 0 ? 0 : level_begin_[first_level - 1]);
  }

  // Opens a level with an open literal. Does not propagate.
  void decide(int32_t literal);
  // Adds an open literal to the current level, with no reason. Does not propagate.
  void impose(int32_t literal) { assign(literal); }
  // Returns false on a conflict.
  bool propagate();
  bool assume(int32_t literal) {
    decide(literal);
    return propagate();
  }
  void backtrack(int target_level);

  // The false literals that forced a variable's value: none for a decision or a unit clause.
  std::span<const int32_t> reason(int32_t variable) const;
  // The clause on which propagate() failed.
  std::span<const int32_t> conflict() const { return conflict_; }

  // At level 0, adds a clause and propagates. Returns kNoClause if nothing is left to watch.
  ClauseRef add(std::span<const int32_t> clause);
  void remove(ClauseRef clause);

  // Adds an implied clause whose literals are false from the second on, that one being the latest.
  // Makes the first true if it is open. `glue` is the number of levels in the clause.
  void learn(std::span<const int32_t> clause, int glue);
  // Drops the half of the learned clauses with the most glue.
  void forget();

  // The formula under the assignment: a unit for each true literal, and the open clauses' rest.
  Ragged residual(const Ragged& clauses) const;

 private:
  // A clause in the arena is this header, then its literals with the two watched ones first.
  enum Header { kSize, kGlue, kSearchFrom, kHeaderSize };

  struct Watch {
    int32_t blocker;  // Another literal of the clause: if it is true, skip the clause.
    ClauseRef clause;
  };

  struct Origin {
    int32_t level;
    ClauseRef clause;
    int32_t partner;  // The false literal of a binary clause, or -1.
  };

  std::span<int32_t> literals(ClauseRef clause) {
    return {arena_.data() + clause + kHeaderSize, static_cast<size_t>(arena_[clause + kSize])};
  }
  void assign(int32_t literal, ClauseRef clause = kNoClause, int32_t partner = -1);
  ClauseRef store(std::span<const int32_t> clause, int glue);
  bool visit_binaries(int32_t falsified);
  bool visit_watches(int32_t falsified);
  bool move_watch(ClauseRef ref);

  Budget& budget_;
  Ragged implications_;
  std::vector<int32_t> arena_;
  ClauseRef first_added_ = 0;
  std::vector<std::vector<Watch>> watches_;
  std::vector<int8_t> values_;
  std::vector<Origin> origins_;
  std::vector<int32_t> trail_;
  std::vector<int32_t> level_begin_;
  size_t propagated_ = 0;
  std::span<const int32_t> conflict_;
  std::array<int32_t, 2> binary_conflict_{};
  bool refuted_ = false;
};

}  // namespace cmrf::dnnf
