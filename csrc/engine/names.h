// The choices that users make by name.
#pragma once

#include <string_view>

#include "csrc/methods/run/problem.h"
#include "kernels/cpu/instruction_set.h"

namespace cmrf {

// Throws invalid_argument, with the names that there are.
kernels::Method parse_method(std::string_view name);

std::string_view name_of(kernels::Method method);

// Whether its samples follow the law on every formula.
bool is_exact(kernels::Method method);

// The one that the environment variable CMRF_CPU names, or else the fastest.
const kernels::InstructionSet& chosen_instruction_set();

}  // namespace cmrf
