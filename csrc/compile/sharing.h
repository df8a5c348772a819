#pragma once

#include "csrc/compile/budget.h"
#include "csrc/model/circuit.h"

namespace cmrf::dnnf {

// Moves each group of literals that several branches repeat into a node of its own. Implied
// literals are most of a circuit, and the same ones recur under many decisions.
Circuit share_literals(const Circuit& circuit, int num_vars, Budget& budget);

}  // namespace cmrf::dnnf
