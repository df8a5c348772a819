#include "csrc/engine/failure.h"

#include "csrc/base/interrupt.h"
#include "csrc/base/text.h"

namespace cmrf {
namespace {

using methods::Method;
using Cause = methods::RowFailure::Cause;

std::string advice(const Method& method, const std::string& where, int steps) {
  if (&method == &methods::kAuto) {
    return concat("no exact method fits the budget", where, ": prs and cftp did not finish in ",
                  steps,
                  " steps, and the circuit is past the compiler's limits. Raise the budget, or "
                  "name the method \"gibbs\" for approximate samples");
  }
  return concat(method.name, " did not finish in ", steps, " steps", where,
                ". Raise the budget, or try the method \"auto\"",
                method.is_exact ? ", or \"gibbs\" for approximate samples" : "");
}

}  // namespace

void throw_infeasible(const std::string& where) {
  throw UnsatisfiableError(
      "cmrf: the constraints are unsatisfiable with the evidence and infinite logits" + where);
}

void explain_failure(const methods::RowFailure& failure, const DeviceModel& model,
                     const Method& method, const FailedRow& row) {
  if (failure.cause == Cause::kHiddenVariables) {
    reject(method.name,
           " cannot sum out the hidden variables of a projection, a count, a long XOR or a given "
           "circuit; use the "
           "method \"auto\" or \"circuit\"");
  }
  const Plan& plan = model.plan(PlanKind::kHelpersWithoutCircuits).host();
  if (failure.cause == Cause::kNoCircuit) {
    if (plan.refutes({}, poll_interrupt)) {
      throw_unsatisfiable();
    }
    // With hidden variables, `gibbs` would approximate another law.
    throw BudgetError(
        concat("cmrf: no exact method fits the budget: the circuit is past the compiler's limits",
               model.formula().num_hidden > 0
                   ? ", and the hidden variables of a count, a long XOR or a projection need one"
                   : ". Try the method \"auto\", or name \"gibbs\" for approximate samples"));
  }
  if (failure.cause == Cause::kInfeasible || plan.refutes(row.pins, poll_interrupt)) {
    if (row.pins.empty()) {
      throw_unsatisfiable();
    }
    throw_infeasible(row.where);
  }
  if (failure.cause == Cause::kRareClause) {
    throw BudgetError(
        concat("cmrf: log Z is out of budget", row.where,
               ": the logits make one clause so unlikely that samples almost never satisfy it"));
  }
  throw BudgetError("cmrf: " + advice(method, row.where, failure.steps));
}

}  // namespace cmrf
