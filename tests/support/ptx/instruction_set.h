// The instructions that the interpreter knows, by their whole mnemonics, such as "add.rn.f64". A
// modifier that nobody has thought about thus makes an instruction unknown, and is never ignored.
#pragma once

#include <string>
#include <unordered_map>

#include "tests/support/ptx/warp.h"

namespace cmrf::ptx {

// Each entry is an instruction that lacks only its operands.
using InstructionSet = std::unordered_map<std::string, Instruction>;

const InstructionSet& instruction_set();

// Its three parts, each in a file of its own.
void add_arithmetic(InstructionSet& set);
void add_memory_access(InstructionSet& set);
void add_control(InstructionSet& set);

// The suffix of a mnemonic that works on T, such as ".s32".
template <class T>
std::string suffix() {
  if (std::is_same_v<T, bool>) {
    return ".pred";
  }
  const char* kind = std::is_floating_point_v<T> ? ".f" : std::is_signed_v<T> ? ".s" : ".u";
  return kind + std::to_string(8 * sizeof(T));
}

// The suffix for untyped bits of the same width.
template <class T>
std::string bits_suffix() {
  return ".b" + std::to_string(8 * sizeof(T));
}

// Calls visit.template operator()<T>() for each of the types.
template <class... Types, class Visit>
void for_types(Visit visit) {
  (visit.template operator()<Types>(), ...);
}

}  // namespace cmrf::ptx
