#include "csrc/methods/plan/exact_parts.h"

#include <algorithm>
#include <numeric>

#include "csrc/base/interrupt.h"

namespace cmrf {

using methods::Method;
using methods::RowFailure;

ExactParts find_circuits(const DevicePlan& plan, Effort effort) {
  ExactParts exact;
  for (int part = 0; part < std::ssize(plan.view().parts); ++part) {
    if (const kernels::CircuitView* circuit =
            plan.view().parts[part].circuit(effort, poll_interrupt)) {
      exact.circuits.push_back(circuit);
    } else {
      exact.other_parts.push_back(part);
    }
  }
  exact.is_complete = exact.other_parts.empty();
  return exact;
}

ExactParts exact_parts(const DevicePlan& plan, const Method& method) {
  if (!method.may_use_circuits()) {
    ExactParts none;
    none.other_parts.resize(plan.view().parts.size());
    std::iota(none.other_parts.begin(), none.other_parts.end(), 0);
    return none;
  }
  const bool insists = method.circuit_use == methods::CircuitUse::kAlways;
  ExactParts exact = find_circuits(plan, insists ? Effort::kFull : Effort::kModerate);
  const auto needs_circuit = [&](int part) {
    return insists || plan.view().parts[part].has_hidden();
  };
  if (std::ranges::any_of(exact.other_parts, needs_circuit)) {
    throw RowFailure(RowFailure::Cause::kNoCircuit, 0);
  }
  return exact;
}

}  // namespace cmrf
