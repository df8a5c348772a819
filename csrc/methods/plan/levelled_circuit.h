#pragma once

#include "csrc/methods/plan/upload.h"
#include "csrc/model/formula.h"
#include "kernels/circuit/circuit_view.h"

namespace cmrf {

// Owns the arrays behind a kernels::CircuitView, which says what they mean.
class LevelledCircuit {
 public:
  // The circuit's variable v is columns[v] of the whole problem.
  LevelledCircuit(std::span<const int32_t> columns, const Circuit& circuit);

  // The circuit that every assignment satisfies.
  explicit LevelledCircuit(std::span<const int32_t> columns);

  kernels::CircuitView view(const Uploader& upload) const;

  int num_nodes() const { return static_cast<int>(branch_begin_.size()) - 1; }
  int64_t num_edges() const { return std::ssize(literals_.items) + std::ssize(children_.items); }

 private:
  std::vector<int32_t> column_;
  std::vector<int32_t> level_begin_;
  std::vector<int32_t> branch_begin_{0};
  Ragged literals_;
  Ragged children_;
  Ragged parents_;
  Ragged holders_;
};

// Builds the conjunction of circuits over disjoint variables.
class Conjunction {
 public:
  // The circuit's variable v becomes names[v].
  void add(const Circuit& circuit, std::span<const int32_t> names);
  Circuit finish() &&;

 private:
  Circuit result_;
  std::vector<int32_t> roots_;
};

}  // namespace cmrf
