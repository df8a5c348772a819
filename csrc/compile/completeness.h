#pragma once

#include "csrc/compile/compiler.h"

namespace cmrf {

enum class Completeness { kComplete, kLacksSolutions, kUnknown };

// Whether every solution of `clauses` is a model of `circuit`; kUnknown if the limits do not
// suffice. The circuit must pass validate(), and each of its models must be a solution.
// Clauses, limits and `poll` are as for compile_circuit.
Completeness prove_complete(int num_vars, const Ragged& clauses, const Circuit& circuit,
                            const CompileLimits& limits, const std::function<void()>& poll);

}  // namespace cmrf
