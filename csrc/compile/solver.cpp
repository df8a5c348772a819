#include "csrc/compile/solver.h"

#include <algorithm>
#include <bit>

namespace cmrf::dnnf {
namespace {

enum Mark : uint8_t { kUnmarked, kImplied, kNotImplied };

constexpr int kRescaleBits = 30;
constexpr int64_t kFirstBump = int64_t{1} << 20;
constexpr int kMaxMinimizeDepth = 24;

// Conflicts until the next restart: a multiple of Luby's sequence 1, 1, 2, 1, 1, 2, 4, ...
int64_t restart_interval(uint64_t restart) {
  while (!std::has_single_bit(restart + 1)) {
    restart -= std::bit_floor(restart) - 1;
  }
  return 50 * static_cast<int64_t>(restart + 1);
}

}  // namespace

Solver::Solver(Propagator& state, Budget& budget)
    : state_(state),
      budget_(budget),
      phases_(state.num_vars()),
      witness_(state.num_vars()),
      in_scope_(state.num_vars()),
      queue_(state.num_vars()),
      bump_(kFirstBump),
      marks_(state.num_vars()) {
  for (int32_t variable = 0; variable < state.num_vars(); ++variable) {
    phases_[variable] = negated(positive(variable));
  }
}

Satisfiability Solver::extend(std::span<const int32_t> scope, int64_t work) {
  const int floor = state_.level();
  for (; floor == 0 && !pending_units_.empty(); pending_units_.pop_back()) {
    state_.add({&pending_units_.back(), 1});
  }
  budget_.spend(2 * std::ssize(scope));
  const int64_t deadline = budget_.after(work);
  const Satisfiability result =
      follow_phases(scope) ? Satisfiability::kSatisfiable : search(scope, floor, deadline);
  if (result == Satisfiability::kSatisfiable) {
    for (const int32_t variable : scope) {
      witness_[variable] = positive(variable) + state_.is_false(positive(variable));
      phases_[variable] = witness_[variable];
    }
  }
  state_.backtrack(floor);
  return result;
}

// Most calls end here, with no conflict and so with no need for a queue.
bool Solver::follow_phases(std::span<const int32_t> scope) {
  return state_.propagate() && std::ranges::all_of(scope, [&](int32_t variable) {
           return !state_.is_open(positive(variable)) || state_.assume(phases_[variable]);
         });
}

// Starts from a conflict.
Satisfiability Solver::search(std::span<const int32_t> scope, int floor, int64_t deadline) {
  budget_.spend(8 * std::ssize(scope));
  for (const int32_t variable : scope) {
    in_scope_[variable] = true;
    if (state_.is_open(positive(variable))) {
      queue_.insert(variable);
    }
  }
  Satisfiability result = Satisfiability::kUnknown;
  uint64_t restarts = 1;
  int64_t next_restart = conflicts_ + restart_interval(restarts);
  for (bool consistent = false;; consistent = state_.propagate()) {
    if (!consistent) {
      const bool exhausted = state_.level() == floor;
      if (state_.level() > 0) {
        learn_from_conflict(floor);
      }
      if (exhausted) {
        result = Satisfiability::kUnsatisfiable;
        break;
      }
    } else if (budget_.spent() > deadline) {
      break;
    } else if (conflicts_ >= next_restart) {
      next_restart = conflicts_ + restart_interval(++restarts);
      backtrack(floor);
    } else if (!decide_most_active()) {
      result = Satisfiability::kSatisfiable;
      break;
    }
  }
  queue_.clear();
  for (const int32_t variable : scope) {
    in_scope_[variable] = false;
  }
  return result;
}

bool Solver::decide_most_active() {
  while (!queue_.empty()) {
    budget_.spend(32);
    if (const int32_t variable = queue_.pop(); state_.is_open(positive(variable))) {
      state_.decide(phases_[variable]);
      return true;
    }
  }
  return false;
}

void Solver::backtrack(int level) {
  if (level == state_.level()) {
    return;
  }
  for (const int32_t literal : state_.trail_from(level + 1)) {
    prefer(literal);
    if (in_scope_[variable_of(literal)]) {
      queue_.insert(variable_of(literal));
    }
  }
  state_.backtrack(level);
}

// The jump stops at `floor`, so the caller's decisions stay. A learned clause may then miss a
// propagation at a lower level, but never a conflict.
void Solver::learn_from_conflict(int floor) {
  if (derive_first_uip()) {
    minimize();
    const int glue = count_levels();
    backtrack(std::max(floor, clause_.size() > 1 ? state_.level_of(clause_[1]) : 0));
    if (clause_.size() == 1 && floor > 0) {
      pending_units_.push_back(clause_[0]);
    }
    state_.learn(clause_, glue);
  }
  for (; !marked_.empty(); marked_.pop_back()) {
    marks_[marked_.back()] = kUnmarked;
  }
  decay();
  if (++conflicts_ >= next_forget_) {
    state_.forget();
    forget_interval_ += 100;
    next_forget_ = conflicts_ + forget_interval_;
  }
}

// Resolves until one literal of the current level is left. Fails if a pending unit is in the way.
bool Solver::derive_first_uip() {
  clause_.assign(1, 0);
  int unresolved = 0;
  auto position = state_.trail().end();
  for (auto antecedent = state_.conflict(); !antecedent.empty();
       antecedent = state_.reason(variable_of(*position))) {
    budget_.spend(16 + 8 * std::ssize(antecedent));
    for (const int32_t literal : antecedent) {
      const int32_t variable = variable_of(literal);
      if (marks_[variable] != kUnmarked || state_.level_of(literal) == 0) {
        continue;
      }
      mark(variable, kImplied);
      queue_.set_key(variable, queue_.key(variable) - bump_);
      if (state_.level_of(literal) == state_.level()) {
        ++unresolved;
      } else {
        clause_.push_back(literal);
      }
    }
    do {
      --position;
    } while (marks_[variable_of(*position)] == kUnmarked);
    if (--unresolved == 0) {
      clause_[0] = negated(*position);
      return true;
    }
  }
  return false;
}

void Solver::minimize() {
  clause_.erase(std::remove_if(clause_.begin() + 1, clause_.end(),
                               [&](int32_t literal) { return is_redundant(literal, 0); }),
                clause_.end());
}

// Whether the rest of the clause being false forces `literal` to be false.
bool Solver::is_redundant(int32_t literal, int depth) {
  const auto reason = state_.reason(variable_of(literal));
  budget_.spend(8 + std::ssize(reason));
  if (reason.empty() || depth == kMaxMinimizeDepth) {
    return false;
  }
  return std::ranges::all_of(reason, [&](int32_t cause) {
    const int32_t variable = variable_of(cause);
    if (marks_[variable] == kUnmarked) {
      const bool implied = state_.level_of(cause) == 0 || is_redundant(cause, depth + 1);
      mark(variable, implied ? kImplied : kNotImplied);
    }
    return marks_[variable] == kImplied;
  });
}

// Also sorts the clause by falling level.
int Solver::count_levels() {
  budget_.spend(16 * std::ssize(clause_));
  std::ranges::sort(clause_, {},
                    [&](int32_t literal) { return std::pair(-state_.level_of(literal), literal); });
  int levels = 1;
  for (size_t i = 1; i < clause_.size(); ++i) {
    levels += state_.level_of(clause_[i]) != state_.level_of(clause_[i - 1]);
  }
  return levels;
}

void Solver::mark(int32_t variable, uint8_t value) {
  marks_[variable] = value;
  marked_.push_back(variable);
}

// Growing the bump fades all earlier ones.
void Solver::decay() {
  bump_ += bump_ / 32;
  if (bump_ > kFirstBump << kRescaleBits) {
    budget_.spend(state_.num_vars());
    bump_ >>= kRescaleBits;
    for (int32_t variable = 0; variable < state_.num_vars(); ++variable) {
      queue_.set_key(variable, queue_.key(variable) >> kRescaleBits);
    }
  }
}

}  // namespace cmrf::dnnf
