#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "csrc/base/ragged.h"

namespace cmrf {

enum class Satisfiability { kSatisfiable, kUnsatisfiable, kUnknown };

// Whether some solution of `clauses` makes all of `assumptions` true; kUnknown once `work` is
// spent. Clauses, work and `poll` are as for compile_circuit.
Satisfiability solve(int num_vars, const Ragged& clauses, std::span<const int32_t> assumptions,
                     int64_t work, const std::function<void()>& poll);

}  // namespace cmrf
