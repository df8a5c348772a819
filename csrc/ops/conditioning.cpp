#include "csrc/ops/conditioning.h"

#include "csrc/ops/checks.h"

namespace cmrf::ops {
namespace {

// For more rows than this, one long compile of the whole formula is worth trying first.
constexpr int64_t kFewRows = 16;

}  // namespace

bool needs_conditioning(const Call& call, kernels::Method method) {
  if (!call.evidence().defined() || !kernels::may_use_circuits(method)) {
    return false;
  }
  const Poll& poll = call.backend().poll;
  return std::ranges::any_of(
      call.model().plan(PlanKind::kHelpers).host().parts(), [&](const PartPlan& part) {
        return (method == kernels::Method::kCircuit || part.needs_circuit(poll)) &&
               part.compiled(call.rows() <= kFewRows ? Effort::kModerate : Effort::kFull, poll) ==
                   nullptr;
      });
}

void for_each_conditioned_row(const Call& call, kernels::Key key,
                              const std::function<void(const ConditionedRow&)>& use) {
  const Tensor evidence = call.evidence().cpu();
  for (int64_t row = 0; row < call.rows(); ++row) {
    Formula formula = call.formula();
    const int8_t* seen = evidence.const_data_ptr<int8_t>() + row * formula.num_vars;
    for (int v = 0; v < formula.num_vars; ++v) {
      if (seen[v] != kernels::kFree) {
        formula.clauses.push_back(std::array{seen[v] == 1 ? positive(v) : negated(positive(v))});
      }
    }
    try {
      use({row, to_plan(formula), call.logits()[row],
           kernels::fork_key(key, kernels::Stream::kConditionedRow, row)});
    } catch (const UnsatisfiableError&) {
      call.throw_infeasible(row);
    } catch (const BudgetError& error) {
      throw BudgetError(
          concat(error.what(), " (given the evidence", in_row(call.row_shape(), row), ")"));
    }
  }
}

}  // namespace cmrf::ops
