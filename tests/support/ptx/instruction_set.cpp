#include "tests/support/ptx/instruction_set.h"

namespace cmrf::ptx {

const InstructionSet& instruction_set() {
  static const InstructionSet kSet = [] {
    InstructionSet set;
    add_arithmetic(set);
    add_memory_access(set);
    add_control(set);
    return set;
  }();
  return kSet;
}

}  // namespace cmrf::ptx
