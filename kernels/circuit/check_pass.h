#pragma once

#include "kernels/bit_passes.h"
#include "kernels/circuit/circuit_view.h"

namespace cmrf::kernels {

// Item: a slot. Adds the lanes that are no model of the circuit to the first column of `rejected`.
struct CheckCircuit {
  CircuitView circuit;
  Bits x;
  Bits node_values;  // scratch
  Bits rejected;
  static constexpr int columns = 1;

  CMRF_INLINE int items() const { return x.chunk.slots(); }

  template <int kSpan>
  CMRF_INLINE void apply(int slot, int /*begin*/, int /*count*/) const {
    Lanes* value = node_values[slot];
    for (int node = 0; node < circuit.num_nodes; ++node) {
      value[node] = 0;
      for (int branch = circuit.branch_begin[node]; branch < circuit.branch_begin[node + 1];
           ++branch) {
        value[node] |= branch_value(branch, x[slot], value);
      }
    }
    rejected[slot][0] |= ~value[circuit.root()];
  }

  CMRF_INLINE Lanes branch_value(int branch, const Lanes* columns_of_x, const Lanes* value) const {
    Lanes holds = kAllLanes;
    for (int k = circuit.literals.begin[branch]; k < circuit.literals.begin[branch + 1]; ++k) {
      const Literal literal = circuit.literals.literals[k];
      const Lanes variable = columns_of_x[circuit.column[variable_of(literal)]];
      holds &= is_negative(literal) ? ~variable : variable;
    }
    for (int k = circuit.children.begin[branch]; k < circuit.children.begin[branch + 1]; ++k) {
      holds &= value[circuit.children.literals[k]];
    }
    return holds;
  }
};

}  // namespace cmrf::kernels
