#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/compile/adjacency.h"
#include "csrc/compile/budget.h"
#include "csrc/compile/component_cache.h"
#include "csrc/compile/propagator.h"

namespace cmrf::dnnf {

// Open variables that the open clauses connect.
struct Component {
  std::span<int32_t> variables;
  // Covers the variables, which imply the binary clauses, and what is left of each longer clause.
  Fingerprint key;
  // The component's only clause, if it has just one and that is not binary.
  std::span<const int32_t> lone_clause;
};

// Finds the components of a formula under the assignment in `state`. It ignores learned clauses.
class Splitter {
 public:
  Splitter(const Ragged& clauses, const Propagator& state, Budget& budget);

  // Appends the components of `variables`, which it reorders so that each is a subrange. No open
  // clause may lead out of `variables`, and propagation must be complete.
  void split(std::span<int32_t> variables, std::vector<Component>& components);

  // The number of open clauses on a variable of a component that has not been decided on yet.
  int occurrences(int32_t variable) const;

 private:
  struct ClauseState {
    int64_t visited_in = 0;
    int32_t satisfier = 0;  // The literal that was true last time, and probably still is.
  };

  Component explore(int32_t seed);
  void reach(int32_t variable);
  void follow_binary_clauses(int32_t variable);
  bool follow_long_clause(int32_t clause, Fingerprint& key);

  const Propagator& state_;
  Budget& budget_;
  Adjacency partners_;  // Through binary clauses.
  Ragged long_clauses_;
  Ragged long_clauses_of_;           // [variable]
  std::vector<Fingerprint> hashes_;  // [literal]
  std::vector<ClauseState> clause_states_;
  std::vector<int32_t> long_occurrences_;
  VertexSet open_;  // As of the last split that held each variable.
  VertexSet waiting_;
  std::vector<int32_t> reached_;
  int64_t num_splits_ = 0;
};

}  // namespace cmrf::dnnf
