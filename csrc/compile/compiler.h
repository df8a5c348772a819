#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "csrc/base/ragged.h"
#include "csrc/model/circuit.h"

namespace cmrf {

struct CompileLimits {
  int64_t work;   // Counted steps, never a clock, so that every machine gives the same answer.
  int64_t bytes;  // For the circuit and the cache. Arrays linear in the formula come on top.
};

// About 30 seconds and under 3 GB.
CompileLimits default_compile_limits();

enum class CompileStatus { kDone, kUnsatisfiable, kOutOfBudget };

struct CompileResult {
  CompileStatus status;
  Circuit circuit;  // Has nodes only with kDone.
  int64_t work;
};

// Compiles a CNF into a decision-DNNF. A formula that looks hopeless gives kOutOfBudget at once.
//
// `clauses` have no tautology and no repeated literal. `hidden` is empty or has one flag for each
// variable. The circuit mentions only shown variables, and its solutions are the assignments to
// them that extend to a solution of `clauses`. `poll` is called every few milliseconds, and may
// throw.
CompileResult compile_circuit(int num_vars, const Ragged& clauses, const std::vector<bool>& hidden,
                              const CompileLimits& limits, const std::function<void()>& poll);

}  // namespace cmrf
