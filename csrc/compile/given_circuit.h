// Circuits from other compilers: as a faster way to given clauses, or as the rules themselves.
#pragma once

#include "csrc/compile/compiler.h"
#include "csrc/model/formula.h"

namespace cmrf {

// Attaches a circuit over the formula's variables. Throws unless it is proved, within `limits`,
// that its models are exactly the formula's solutions.
void attach_circuit(Formula& formula, Circuit circuit, const std::string& source,
                    const CompileLimits& limits = default_compile_limits());

// The formula whose solutions are the circuit's models. It keeps the circuit, and also states it in
// clauses over hidden variables, for the operations that a given circuit cannot serve.
Formula formula_of_circuit(Circuit circuit, int num_vars);

// Whether the formula came from formula_of_circuit().
inline bool is_stated_by_circuit(const Formula& formula) {
  return formula.circuit && formula.num_hidden > 0;
}

// The checks of a stored formula's circuit that take about linear time. Throws if it is malformed.
bool fits_clauses(const Formula& formula, const Circuit& circuit);

}  // namespace cmrf
