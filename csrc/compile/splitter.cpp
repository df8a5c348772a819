#include "csrc/compile/splitter.h"

#include <algorithm>
#include <bit>

#include "csrc/model/cnf.h"

namespace cmrf::dnnf {

namespace {

Adjacency binary_partners(int num_vars, const Ragged& clauses) {
  const Ragged partners = Ragged::grouped(num_vars, [&](auto emit) {
    for (int c = 0; c < clauses.size(); ++c) {
      if (const auto clause = clauses[c]; clause.size() == 2) {
        emit(variable_of(clause[0]), variable_of(clause[1]));
        emit(variable_of(clause[1]), variable_of(clause[0]));
      }
    }
  });
  return Adjacency(num_vars, [&](int32_t variable) { return partners[variable]; });
}

}  // namespace

Splitter::Splitter(const Ragged& clauses, const Propagator& state, Budget& budget)
    : state_(state),
      budget_(budget),
      partners_(binary_partners(state.num_vars(), clauses)),
      long_occurrences_(state.num_vars()),
      open_(state.num_vars()),
      waiting_(state.num_vars()) {
  const int num_vars = state.num_vars();
  budget_.spend(8 * int64_t{num_vars} + 4 * std::ssize(clauses.items));
  for (int c = 0; c < clauses.size(); ++c) {
    if (clauses[c].size() > 2) {
      long_clauses_.push_back(clauses[c]);
      clause_states_.push_back({.satisfier = clauses[c][0]});
    }
  }
  long_clauses_of_ = clauses_by_variable(num_vars, long_clauses_);
  for (uint64_t literal = 0; literal < 2 * static_cast<uint64_t>(num_vars); ++literal) {
    hashes_.push_back({scramble(scramble(2 * literal)), scramble(scramble(2 * literal + 1))});
  }
}

void Splitter::split(std::span<int32_t> variables, std::vector<Component>& components) {
  ++num_splits_;
  budget_.spend(16 + 4 * std::ssize(variables));
  size_t num_open = 0;
  for (int32_t& variable : variables) {
    if (state_.is_open(positive(variable))) {
      open_.insert(variable);
      waiting_.insert(variable);
      long_occurrences_[variable] = 0;
      std::swap(variable, variables[num_open++]);
    } else {
      open_.erase(variable);
    }
  }
  reached_.clear();
  for (const int32_t seed : variables.first(num_open)) {
    if (waiting_.contains(seed)) {
      const size_t begin = reached_.size();
      components.push_back(explore(seed));
      components.back().variables = variables.subspan(begin, reached_.size() - begin);
    }
  }
  std::ranges::copy(reached_, variables.begin());
}

int Splitter::occurrences(int32_t variable) const {
  budget_.spend(4 * std::ssize(partners_[variable]));
  return long_occurrences_[variable] + partners_.count_neighbors_in(variable, open_);
}

Component Splitter::explore(int32_t seed) {
  const size_t begin = reached_.size();
  Component component;
  int num_long_clauses = 0;
  int64_t work = 0;
  reach(seed);
  for (size_t i = begin; i < reached_.size(); ++i) {
    const int32_t variable = reached_[i];
    component.key += hashes_[positive(variable)];
    follow_binary_clauses(variable);
    for (const int32_t clause : long_clauses_of_[variable]) {
      if (follow_long_clause(clause, component.key)) {
        ++num_long_clauses;
        component.lone_clause = long_clauses_[clause];
      }
    }
    work += 8 + 2 * (std::ssize(partners_[variable]) + std::ssize(long_clauses_of_[variable]));
  }
  budget_.spend(work);
  if (num_long_clauses != 1 ||
      std::ranges::any_of(std::span(reached_).subspan(begin),
                          [&](int32_t variable) { return occurrences(variable) > 1; })) {
    component.lone_clause = {};
  }
  return component;
}

inline void Splitter::reach(int32_t variable) {
  if (waiting_.contains(variable)) {
    waiting_.erase(variable);
    reached_.push_back(variable);
  }
}

// After propagation, a binary clause is open exactly if both its variables are.
inline void Splitter::follow_binary_clauses(int32_t variable) {
  for (const auto& [index, bits] : partners_[variable]) {
    uint64_t found = waiting_.word(index) & bits;
    for (waiting_.word(index) ^= found; found != 0; found &= found - 1) {
      reached_.push_back(64 * index + std::countr_zero(found));
    }
  }
}

// Returns whether the clause is open, and new to this split.
inline bool Splitter::follow_long_clause(int32_t clause, Fingerprint& key) {
  ClauseState& known = clause_states_[clause];
  if (known.visited_in == num_splits_ || state_.is_true(known.satisfier)) {
    return false;
  }
  known.visited_in = num_splits_;
  const auto literals = long_clauses_[clause];
  budget_.spend(4 + 3 * std::ssize(literals));
  for (const int32_t literal : literals) {
    if (state_.is_true(literal)) {
      known.satisfier = literal;
      return false;
    }
  }
  Fingerprint rest;
  for (const int32_t literal : literals) {
    if (state_.is_open(literal)) {
      rest += hashes_[literal];
      ++long_occurrences_[variable_of(literal)];
      reach(variable_of(literal));
    }
  }
  key += {scramble(rest.low), scramble(rest.high)};
  return true;
}

}  // namespace cmrf::dnnf
