#pragma once

#include "kernels/bit_passes.h"
#include "kernels/circuit/circuit_view.h"

namespace cmrf::kernels {

// A team pass. Item: a slot. Adds the lanes that are no model of the circuit to rejected[slot].
struct CheckCircuit {
  CircuitView circuit;
  Bits x;
  Bits node_values;  // scratch
  Lanes* rejected;

  CMRF_INLINE int items() const { return x.chunk.slots(); }
  CMRF_INLINE int phase_width() const { return 2 * circuit.num_nodes / circuit.num_levels; }
  CMRF_INLINE int64_t item_work() const { return circuit.size; }

  template <class Team>
  CMRF_INLINE void run(Team& team, int slot) const {
    Lanes* value = node_values[slot];
    for (int level = 0; level < circuit.num_levels; ++level) {
      team.each(circuit.level_begin[level], circuit.level_begin[level + 1],
                [&](int node) CMRF_LAMBDA {
                  Lanes holds = 0;
                  for (int branch = circuit.branch_begin[node];
                       branch < circuit.branch_begin[node + 1]; ++branch) {
                    holds |= branch_value(branch, x[slot], value);
                  }
                  value[node] = holds;
                });
    }
    team.each(0, 1, [&](int /*member*/) CMRF_LAMBDA { rejected[slot] |= ~value[circuit.root()]; });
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
