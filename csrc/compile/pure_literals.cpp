#include "csrc/compile/pure_literals.h"

#include <algorithm>

#include "csrc/model/cnf.h"

namespace cmrf::dnnf {

PureLiterals::PureLiterals(const Problem& problem, Propagator& state, Budget& budget)
    : problem_(problem),
      state_(state),
      budget_(budget),
      clause_states_(problem.clauses.size()),
      queued_(problem.num_vars) {
  occurrences_ = Ragged::grouped(2 * problem.num_vars, [&](auto emit) {
    for (int c = 0; c < problem.clauses.size(); ++c) {
      for (const int32_t literal : problem.clauses[c]) {
        if (!problem.decidable[variable_of(literal)]) {
          emit(literal, c);
        }
      }
    }
  });
}

void PureLiterals::assign(std::span<const int32_t> variables) {
  if (occurrences_.items.empty()) {
    return;
  }
  ++num_calls_;
  budget_.spend(2 * std::ssize(variables));
  for (const int32_t variable : variables) {
    enqueue(variable);
  }
  for (size_t next = 0; next < queue_.size();) {  // The queue grows meanwhile.
    const int32_t variable = queue_[next++];
    if (!try_assign(positive(variable)) && !try_assign(negated(positive(variable)))) {
      queued_[variable] = false;
    }
  }
  for (; !queue_.empty(); queue_.pop_back()) {
    queued_[queue_.back()] = false;
  }
  state_.propagate();
}

bool PureLiterals::is_open_clause(int32_t clause) {
  ClauseState& known = clause_states_[clause];
  budget_.spend(4);
  if (known.satisfier >= 0 && state_.is_true(known.satisfier)) {
    return false;
  }
  if (known.open_in != num_calls_) {
    budget_.spend(std::ssize(problem_.clauses[clause]));
    for (const int32_t literal : problem_.clauses[clause]) {
      if (state_.is_true(literal)) {
        known.satisfier = literal;
        return false;
      }
    }
    known.open_in = num_calls_;
  }
  return true;
}

void PureLiterals::enqueue(int32_t variable) {
  if (!problem_.decidable[variable] && !queued_[variable] && state_.is_open(positive(variable))) {
    queued_[variable] = true;
    queue_.push_back(variable);
  }
}

bool PureLiterals::try_assign(int32_t literal) {
  const auto is_open = [&](int32_t clause) { return is_open_clause(clause); };
  if (std::ranges::any_of(occurrences_[negated(literal)], is_open)) {
    return false;
  }
  for (const int32_t clause : occurrences_[literal]) {
    if (is_open(clause)) {
      clause_states_[clause].satisfier = literal;
      for (const int32_t other : problem_.clauses[clause]) {
        enqueue(variable_of(other));
      }
    }
  }
  state_.impose(literal);
  return true;
}

}  // namespace cmrf::dnnf
