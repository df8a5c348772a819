// The kernels as compiled for one instruction set. instruction_set.cpp is built once for each.
#pragma once

#include "kernels/circuit/evaluation.h"
#include "kernels/passes.h"

namespace cmrf::kernels {

// The columns that a pass takes at a time.
inline constexpr int kCpuSpan = 256;

// The rows that a circuit is evaluated for at a time, unless there are very few.
inline constexpr int kCpuRows = 16;

struct InstructionSet {
  const char* name;
  int max_elements;  // of a Word; every power of two from kMinElements up to it is available

  // Runs the tile of `elements` words that starts at active word `first`.
  void (*run_tile)(const TileLaunch& launch, int first, int elements, void* scratch);

  // Evaluates `rows` rows, 1 or kCpuRows, from `first` on.
  void (*evaluate)(const CircuitLaunch& launch, int first, int rows, void* scratch);

  // Runs the spans from `begin` to `end`, counted item by item. An item of a team pass is one span.
  void (*run_pass)(const Pass& pass, int64_t begin, int64_t end);

  static constexpr int kMinElements = 4;
};

extern const InstructionSet portable;
extern const InstructionSet avx2;
extern const InstructionSet avx512;

}  // namespace cmrf::kernels
