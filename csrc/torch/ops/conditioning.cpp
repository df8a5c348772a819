#include "csrc/torch/ops/conditioning.h"

#include "csrc/engine/failure.h"
#include "csrc/model/simplify.h"
#include "csrc/torch/ops/checks.h"

namespace cmrf::ops {
namespace {

// For more rows than this, one long compile of the whole formula is worth trying first.
constexpr int64_t kFewRows = 16;

// Pins that settle fewer than one variable in this many leave a formula about as hard as it was.
constexpr int kVariablesForEachSettled = 4;

Formula with_unit_clauses(Formula formula, const std::vector<Literal>& pins) {
  formula.circuit.reset();  // It has solutions that the pins rule out.
  for (const Literal pin : pins) {
    formula.clauses.push_back(std::array{pin});
  }
  return formula;
}

// Whether unit propagation from the pins of every row settles much of the part, or refutes the row.
bool pins_simplify(const Call& call, const PartPlan& part) {
  const std::vector<int32_t>& columns = part.piece().columns;
  for (int64_t row = 0; row < call.rows(); ++row) {
    Ragged clauses = part.piece().clauses;
    for (const Literal pin : call.pins_of(row)) {
      const auto at = std::ranges::lower_bound(columns, variable_of(pin));
      if (at != columns.end() && *at == variable_of(pin)) {
        clauses.push_back(std::array{with_variable(pin, static_cast<int>(at - columns.begin()))});
      }
    }
    const auto size = static_cast<int>(columns.size());
    const std::optional<Propagated> result = propagate_units(size, clauses);
    if (result &&
        (size - std::ranges::count(result->forced, kernels::kFree)) * kVariablesForEachSettled <
            size) {
      return false;
    }
  }
  return true;
}

// The circuit of the whole formula is compiled once, while that of a row's own formula is compiled
// on every call. The second pays only for a few rows whose pins make the formula much smaller, or
// if the first cannot be had.
bool needs_conditioning(const Call& call, const methods::Method& method) {
  if (!call.has_pins() || !method.may_use_circuits()) {
    return false;
  }
  const Poll& poll = call.backend().poll;
  return std::ranges::any_of(
      call.model().plan(PlanKind::kHelpers).host().parts(), [&](const PartPlan& part) {
        return (method.circuit_use == methods::CircuitUse::kAlways || part.needs_circuit(poll)) &&
               part.compiled(Effort::kModerate, poll) == nullptr &&
               ((call.rows() <= kFewRows && pins_simplify(call, part)) ||
                part.compiled(Effort::kFull, poll) == nullptr);
      });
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
