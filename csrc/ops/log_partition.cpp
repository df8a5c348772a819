// log Z is a sum over the parts: exact for those with a circuit, and estimated for the others.
#include "csrc/ops/conditioning.h"
#include "csrc/ops/device.h"
#include "csrc/ops/staged_estimate.h"
#include "csrc/plan/exact_parts.h"
#include "kernels/circuit/circuit_sampler.h"

namespace cmrf::ops {
namespace {

void add_log_partition(const Call& call, const Inputs& inputs, const kernels::CircuitView& circuit,
                       const Tensor& total) {
  kernels::query_circuit(call.backend(), inputs.problem(1), circuit, kernels::Query::kLogPartition,
                         nullptr, total.data_ptr<double>());
}

// A stage has only some of the clauses, so it could not derive these pins itself.
Inputs with_implied_pins(const Call& call, Inputs inputs) {
  const Tensor pinned_true = call.zeros(inputs.logits.sizes(), at::kChar);
  const Tensor pinned_false = at::zeros_like(pinned_true);
  kernels::propagate_pins(call.backend(), inputs.problem(1), bytes_of(pinned_true),
                          bytes_of(pinned_false));
  inputs.evidence = 2 * pinned_true + pinned_false - 1;
  return inputs;
}

Estimate log_partition_of(const Call& call, const Inputs& inputs, const ExactParts& exact,
                          const kernels::Strategy& strategy, int64_t samples) {
  Estimate total{call.zeros({call.rows()}, at::kDouble), call.zeros({call.rows()}, at::kDouble)};
  if (!exact.other_parts.empty() && call.rows() > 0) {
    std::vector<int32_t> columns;
    Ragged clauses;
    for (const int index : exact.other_parts) {
      const PartPlan& part = inputs.plan->host().parts()[index];
      if (part.has_hidden()) {
        throw kernels::RowFailure(kernels::RowFailure::Cause::kHiddenVariables, 0);
      }
      columns.insert(columns.end(), part.piece().columns.begin(), part.piece().columns.end());
      append_in_columns(part.piece(), clauses);
    }
    const Inputs pinned = with_implied_pins(call, inputs);
    total = estimate_log_share(call, pinned, clauses, strategy, samples);
    const LevelledCircuit unconstrained(columns);
    const Uploader upload = make_uploader(inputs.logits.device());
    add_log_partition(call, pinned, unconstrained.view(upload), total.value);
  }
  add_log_partition(call, inputs, inputs.plan->loose_circuit(), total.value);
  for (const kernels::CircuitView* circuit : exact.circuits) {
    add_log_partition(call, inputs, *circuit, total.value);
  }
  if (inputs.log_offset.defined()) {
    total.value += inputs.log_offset;
  }
  return total;
}

Estimate by_any_method(const Call& call, const kernels::Strategy& strategy, int64_t samples) {
  const Inputs inputs = call.inputs(plan_kind(strategy.method));
  try {
    return log_partition_of(call, inputs, exact_parts(*inputs.plan, strategy.method), strategy,
                            samples);
  } catch (const kernels::RowFailure& failure) {
    if (strategy.method != kernels::Method::kAuto ||
        failure.cause == kernels::RowFailure::Cause::kInfeasible) {
      throw;
    }
    const ExactParts exact = find_circuits(*inputs.plan, Effort::kFull);
    if (!exact.is_complete) {
      throw;
    }
    return log_partition_of(call, inputs, exact, strategy, samples);
  }
}

Estimate explained_estimate(const Call& call, const kernels::Strategy& strategy,
                            std::string_view method, int64_t samples) {
  if (!needs_conditioning(call, strategy.method)) {
    return call.explaining_failure(method, [&] { return by_any_method(call, strategy, samples); });
  }
  Estimate result{call.zeros({call.rows()}, at::kDouble), call.zeros({call.rows()}, at::kDouble)};
  for_each_conditioned_row(call, strategy.key, [&](const ConditionedRow& row) {
    const Estimate own =
        explained_estimate(Call(row.plan, row.logits, std::nullopt),
                           {strategy.method, strategy.budget, row.key}, method, samples);
    result.value.narrow(0, row.index, 1).copy_(own.value);
    result.variance.narrow(0, row.index, 1).copy_(own.variance);
  });
  return result;
}

TensorPair log_partition_meta(TensorList plan, const Tensor& logits,
                              const OptionalTensor& /*evidence*/, const Tensor& /*key*/,
                              SymInt /*num_samples*/, std::string_view /*method*/,
                              Budget /*budget*/) {
  check_logits_shape(PlanShape(plan), logits);
  const Tensor value = at::empty_symint(logits.sym_sizes().slice(0, logits.dim() - 1),
                                        logits.options().dtype(wide_type(logits)));
  return {value, at::empty_like(value)};
}

TensorPair log_partition(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                         const Tensor& key, SymInt num_samples, std::string_view method,
                         Budget budget) {
  const Call call(plan, logits, evidence);
  const kernels::Strategy strategy = parse_strategy(key, method, budget);
  const int64_t samples = checked_samples(num_samples, 1);
  const Estimate estimate = explained_estimate(call, strategy, method, samples);
  const at::IntArrayRef shape = logits.sizes().slice(0, logits.dim() - 1);
  return {estimate.value.to(wide_type(logits)).view(shape),
          estimate.variance.sqrt().to(wide_type(logits)).view(shape)};
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "log_partition_keyed", log_partition, log_partition_meta);
}

}  // namespace cmrf::ops
