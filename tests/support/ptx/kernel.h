// A kernel after parsing. PTX is the assembly language that nvcc emits for all GPUs: it has any
// number of typed registers, and every instruction may be guarded by a predicate register.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cmrf::ptx {

inline constexpr int kWarpSize = 32;

// A set of the threads of a warp, with a bit for each.
using ThreadMask = uint32_t;
inline constexpr ThreadMask kWholeWarp = ~ThreadMask{0};

template <class Visit>
void for_each_thread(ThreadMask threads, Visit visit) {
  for (; threads != 0; threads &= threads - 1) {
    visit(std::countr_zero(threads));
  }
}

// One register of all threads of a warp. A value is extended to 64 bits when it is written, and cut
// to the type of the instruction when it is read.
using Register = std::array<uint64_t, kWarpSize>;

template <class T>
T from_bits(uint64_t bits) {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1U) != 0;
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
uint64_t to_bits(T value) {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else {
    return static_cast<uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse): it must extend.
  }
}

// The number of a register, or the complement of an index into Kernel::constants.
using Operand = int32_t;

// The registers that the hardware sets come first, in this order.
inline constexpr std::array<std::string_view, 17> kSpecialRegisters{
    "%tid.x",   "%tid.y",       "%tid.z",       "%ntid.x",   "%ntid.y",   "%ntid.z",
    "%ctaid.x", "%ctaid.y",     "%ctaid.z",     "%nctaid.x", "%nctaid.y", "%nctaid.z",
    "%laneid",  "%lanemask_ge", "%lanemask_lt", "%envreg1",  "%envreg2"};

enum class Space : uint8_t { kGeneric, kGlobal, kShared, kLocal, kParameters };

// What the threads of a warp do after an instruction.
enum class Flow : uint8_t {
  kNext,
  kYield,  // go on after the other warps have had a turn, since they may be waited for
  kBranch,
  kExit,
  kAlignedBarrier,  // wait for the block, which must be at this same instruction
  kBarrier,         // wait for the block, at any such instruction
  kCollective,      // wait for the threads that the last operand names, and execute it with them
};

class Warp;
struct Instruction;

using Execute = void (*)(Warp& warp, const Instruction& instruction, ThreadMask threads);

struct Instruction {
  static constexpr int kMostOperands = 6;

  Execute execute = nullptr;
  Flow flow = Flow::kNext;
  uint8_t num_operands = 0;
  std::array<Operand, kMostOperands> operands{};  // results first, and vectors written out

  bool is_guarded = false;
  bool guard_is_negated = false;
  Operand guard = 0;

  int target = 0;  // of a branch

  // These describe an access to memory.
  Space space = Space::kGeneric;
  uint8_t vector_size = 1;
  bool is_atomic = false;
  bool is_cached = false;  // a load that assumes that nothing writes there during the launch
  int32_t offset = 0;

  // The place in the CUDA source, if that was compiled with -lineinfo.
  std::string_view file = "unknown";
  int line = 0;

  std::string place() const { return std::string(file) + ":" + std::to_string(line); }
};

struct Parameter {
  int offset;
  int bytes;
};

struct Kernel {
  std::string name;  // as C++ would write it
  std::vector<Instruction> code;
  std::vector<Register> constants;
  int num_registers = 0;

  std::vector<Parameter> parameters;
  int parameter_bytes = 0;
  int static_shared_bytes = 0;  // dynamic shared memory follows these
  int local_bytes = 0;          // of one thread

  // From __launch_bounds__.
  int most_block_threads = 1024;
  int blocks_per_multiprocessor = 1;

  // CUB reads padding, and orders its threads by flags and by the warp. Those are no faults, but
  // the interpreter cannot tell, so it checks only the bounds and alignment of CUB's kernels.
  bool is_from_cub = false;
};

}  // namespace cmrf::ptx
