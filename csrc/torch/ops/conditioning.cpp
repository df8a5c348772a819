#include "csrc/torch/ops/conditioning.h"

#include "csrc/engine/failure.h"
#include "csrc/torch/ops/checks.h"

namespace cmrf::ops {
namespace {

// For more rows than this, one long compile of the whole formula is worth trying first.
constexpr int64_t kFewRows = 16;

bool needs_conditioning(const Call& call, const methods::Method& method) {
  if (!call.has_pins() || !method.may_use_circuits()) {
    return false;
  }
  const Poll& poll = call.backend().poll;
  return std::ranges::any_of(
      call.model().plan(PlanKind::kHelpers).host().parts(), [&](const PartPlan& part) {
        return (method.circuit_use == methods::CircuitUse::kAlways || part.needs_circuit(poll)) &&
               part.compiled(call.rows() <= kFewRows ? Effort::kModerate : Effort::kFull, poll) ==
                   nullptr;
      });
}

Formula with_unit_clauses(Formula formula, const std::vector<Literal>& pins) {
  formula.circuit.reset();  // It has solutions that the pins rule out.
  for (const Literal pin : pins) {
    formula.clauses.push_back(std::array{pin});
  }
  return formula;
}

}  // namespace

void for_each_row_range(const Call& call, const methods::Strategy& strategy,
                        const std::function<void(const RowRange&)>& work) {
  const auto explaining_failure = [&](const RowRange& range) {
    try {
      work(range);
    } catch (const methods::RowFailure& failure) {
      range.call.explain(failure, *strategy.method);
    }
  };
  if (!needs_conditioning(call, *strategy.method)) {
    return explaining_failure({call, strategy, 0});
  }
  for (int64_t row = 0; row < call.rows(); ++row) {
    const std::vector<Tensor> plan = to_plan(with_unit_clauses(call.formula(), call.pins_of(row)));
    methods::Strategy own = strategy;
    own.key = kernels::fork_key(strategy.key, kernels::Stream::kConditionedRow, row);
    try {
      explaining_failure({Call(plan, call.logits()[row], std::nullopt), own, row});
    } catch (const UnsatisfiableError&) {
      throw_infeasible(in_row(call.row_shape(), row));
    } catch (const BudgetError& error) {
      throw BudgetError(concat(error.what(), " (given the evidence and infinite logits",
                               in_row(call.row_shape(), row), ")"));
    }
  }
}

}  // namespace cmrf::ops
