#pragma once

#include "csrc/compile/budget.h"
#include "csrc/model/circuit.h"

namespace cmrf::dnnf {

// The variables that occur in or below each node of a circuit, in no order. Most nodes of a large
// circuit have the same ones as many others, so each distinct set is kept once.
class NodeVariables {
 public:
  // Throws OutOfBudget if the sets take more than `max_bytes`.
  NodeVariables(const Circuit& circuit, int num_vars, int64_t max_bytes, Budget& budget);

  std::span<const int32_t> operator[](int32_t node) const { return sets_[set_of_[node]]; }
  int64_t bytes() const { return static_cast<int64_t>(sets_.items.capacity() * sizeof(int32_t)); }

 private:
  Ragged sets_;
  std::vector<int32_t> set_of_;  // [node]
};

}  // namespace cmrf::dnnf
