#include "csrc/engine/instruction_set.h"

#include <cstdlib>

#include "csrc/base/text.h"
#include "kernels/cpu/cpu_backend.h"

namespace cmrf {

const kernels::InstructionSet& chosen_instruction_set() {
  static const kernels::InstructionSet& chosen = []() -> const kernels::InstructionSet& {
    const char* wanted = std::getenv("CMRF_CPU");
    std::string names;
    for (const kernels::InstructionSet* set : kernels::supported_instruction_sets()) {
      if (wanted == nullptr || std::string_view(wanted) == set->name) {
        return *set;
      }
      names += concat(names.empty() ? "" : ", ", set->name);
    }
    reject("CMRF_CPU is '", wanted, "', but this CPU runs ", names);
  }();
  return chosen;
}

}  // namespace cmrf
