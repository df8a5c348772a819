#pragma once

#include "kernels/cpu/instruction_set.h"

namespace cmrf {

// The one that the environment variable CMRF_CPU names, or else the fastest.
const kernels::InstructionSet& chosen_instruction_set();

}  // namespace cmrf
