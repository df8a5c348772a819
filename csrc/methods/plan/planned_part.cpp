#include "csrc/methods/plan/part_plan.h"

namespace cmrf::methods {

bool PlannedPart::has_hidden() const { return source != nullptr && source->has_hidden(); }

const CircuitView* PlannedPart::circuit(Effort effort, const Poll& poll) const {
  if (given_circuit) {
    return &*given_circuit;
  }
  const LevelledCircuit* found = may_compile ? source->circuit(effort, poll) : nullptr;
  return found != nullptr ? &uploaded_circuit->get([&] { return found->view(upload); }) : nullptr;
}

}  // namespace cmrf::methods
