#pragma once

#include "csrc/formula/formula.h"

namespace cmrf {

// Attaches a circuit from another compiler, over the formula's shown variables. Throws if a model
// of the circuit violates a clause, as it would if the circuit were of another formula. That the
// circuit lacks no solution is as hard to check as compiling, and is taken on trust.
void attach_circuit(Formula& formula, Circuit circuit, const std::string& source);

}  // namespace cmrf
