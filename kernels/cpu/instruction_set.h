// The kernels as compiled for one instruction set. instruction_set.cpp is built once for each.
#pragma once

#include "kernels/circuit/evaluation.h"
#include "kernels/passes.h"

namespace cmrf::kernels {

// The columns that a pass takes at a time.
inline constexpr int kCpuSpan = 256;

// The rows that a circuit is evaluated for at a time, unless there are very few.
inline constexpr int kCpuRows = 16;

// Threads that share the wide phases of a team pass. run(pool, work, context) calls work(context,
// i) for each i below `count`, and waits. A std::function would bring code with external linkage.
struct Helpers {
  int count = 1;
  const void* pool = nullptr;
  void (*run)(const void* pool, void (*work)(const void*, int), const void* context) = nullptr;
};

struct InstructionSet {
  const char* name;
  int max_elements;  // of a Word; every power of two from kMinElements up to it is available

  // Runs the tile of `elements` words that starts at active word `first`.
  void (*run_tile)(const TileLaunch& launch, int first, int elements, void* scratch);

  // Evaluates `rows` rows, 1 or kCpuRows, from `first` on.
  void (*evaluate)(const CircuitLaunch& launch, int first, int rows, void* scratch);

  // Runs the spans from `begin` to `end`, counted item by item. An item of a team pass is one span.
  void (*run_pass)(const Pass& pass, int64_t begin, int64_t end, const Helpers& helpers);

  static constexpr int kMinElements = 4;
};

extern const InstructionSet portable;
extern const InstructionSet avx2;
extern const InstructionSet avx512;

}  // namespace cmrf::kernels
