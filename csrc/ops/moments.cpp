// The mean of the features, and their covariance times a vector: exact where there is a circuit,
// and otherwise unbiased estimates, counted on the packed samples. Each has its own stream, and is
// independent of what a forward pass or `sample` drew with the same key.
#include "csrc/ops/call.h"
#include "csrc/ops/checks.h"
#include "csrc/ops/conditioning.h"
#include "csrc/ops/packed.h"
#include "csrc/plan/exact_parts.h"
#include "kernels/circuit/circuit_sampler.h"

namespace cmrf::ops {
namespace {

using kernels::Query;

// Both are [rows, features], in double. Without a direction, the estimate is the mean.
Tensor estimate(const Call& call, const Inputs& inputs, const kernels::Strategy& strategy,
                int64_t samples, const Tensor& direction) {
  Backend& backend = call.backend();
  const int64_t width = call.formula().num_features();
  const Tensor counts = call.zeros({call.rows(), width}, at::kLong);
  const Tensor sums = direction.defined() ? at::zeros_like(direction) : Tensor();
  kernels::sample(backend, inputs.problem(samples), strategy, [&](const Bits& x) {
    const FeatureBits features(backend, call.model(), x);
    features.count_into(counts);
    if (direction.defined()) {
      const Tensor dots = call.zeros({x.chunk.slots(), kernels::kLanes}, at::kDouble);
      features.for_each_block([&](const Bits& bits, int columns, int first) {
        backend.run(kernels::AddDotProducts{bits, columns,
                                            direction.const_data_ptr<double>() + first, width,
                                            dots.data_ptr<double>()});
      });
      features.for_each_block([&](const Bits& bits, int columns, int first) {
        backend.run(kernels::AddWeightedBits{bits, columns, dots.const_data_ptr<double>(),
                                             sums.data_ptr<double>() + first, width});
      });
    }
  });
  const Tensor totals = counts.to(at::kDouble);
  if (!direction.defined()) {
    return totals.div_(samples);
  }
  return sums.addcmul_(totals, (totals * direction).sum(1, true) / samples, -1).div_(samples - 1);
}

Tensor padded(const Tensor& matrix, int64_t columns) {
  return matrix.size(1) == columns ? matrix
                                   : at::constant_pad_nd(matrix, {0, columns - matrix.size(1)});
}

// Parts are independent, so exact answers for some can replace their columns of an estimate.
Tensor moments(const Call& call, const kernels::Strategy& strategy, int64_t samples,
               const Tensor& direction) {
  Inputs inputs = call.inputs(plan_kind(strategy.method));
  ExactParts exact = exact_parts(*inputs.plan, strategy.method);
  if (call.formula().soft_clauses.size() > 0) {
    exact = exact.is_complete ? find_circuits(call.model().plan(PlanKind::kFeatures), Effort::kFull)
                              : ExactParts();
    if (!exact.is_complete) {
      return estimate(call, inputs, strategy, samples, direction);
    }
    inputs = call.inputs(PlanKind::kFeatures);
  }
  const int64_t columns = inputs.logits.size(1);
  const Tensor result =
      exact.is_complete
          ? at::empty({call.rows(), columns}, inputs.logits.options().dtype(at::kDouble))
          : padded(estimate(call, inputs, strategy, samples, direction), columns);
  const Tensor wide_direction = direction.defined() ? padded(direction, columns) : direction;
  if (exact.is_complete || !exact.circuits.empty()) {
    exact.circuits.push_back(&inputs.plan->loose_circuit());
  }
  for (const kernels::CircuitView* circuit : exact.circuits) {
    kernels::query_circuit(call.backend(), inputs.problem(1), *circuit,
                           direction.defined() ? Query::kCovariance : Query::kMeans,
                           pointer_or_null<const double>(wide_direction),
                           result.data_ptr<double>());
  }
  return result.narrow(1, 0, call.formula().num_features());
}

Tensor explained_moments(const Call& call, const kernels::Strategy& strategy,
                         std::string_view method, int64_t samples, const Tensor& direction) {
  if (!needs_conditioning(call, strategy.method)) {
    return call.explaining_failure(method,
                                   [&] { return moments(call, strategy, samples, direction); });
  }
  const Tensor result = call.zeros(call.logits().sizes(), at::kDouble);
  for_each_conditioned_row(call, strategy.key, [&](const ConditionedRow& row) {
    const Tensor own_direction =
        direction.defined() ? direction.narrow(0, row.index, 1) : direction;
    result.narrow(0, row.index, 1)
        .copy_(explained_moments(Call(row.plan, row.logits, std::nullopt),
                                 {strategy.method, strategy.budget, row.key}, method, samples,
                                 own_direction));
  });
  return result;
}

Tensor shaped_as(const Tensor& result, const Tensor& logits) {
  return result.to(logits.scalar_type()).contiguous().view(logits.sizes());
}

Tensor marginals_meta(TensorList plan, const Tensor& logits, const OptionalTensor& /*evidence*/,
                      const Tensor& /*key*/, SymInt /*num_samples*/, std::string_view /*method*/,
                      Budget /*budget*/) {
  check_logits_shape(PlanShape(plan), logits);
  return at::empty_symint(logits.sym_sizes(), logits.options());
}

Tensor marginals(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                 const Tensor& key, SymInt num_samples, std::string_view method, Budget budget) {
  const Call call(plan, logits, evidence);
  const kernels::Strategy strategy =
      parse_strategy(key, method, budget).on(kernels::Stream::kMeans);
  const int64_t samples = checked_samples(num_samples, 1);
  return shaped_as(explained_moments(call, strategy, method, samples, {}), logits);
}

Tensor covariance_meta(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                       const Tensor& key, SymInt num_samples, std::string_view method,
                       Budget budget, const Tensor& /*direction*/) {
  return marginals_meta(plan, logits, evidence, key, std::move(num_samples), method, budget);
}

Tensor covariance(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                  const Tensor& key, SymInt num_samples, std::string_view method, Budget budget,
                  const Tensor& direction) {
  const Call call(plan, logits, evidence);
  const kernels::Strategy strategy =
      parse_strategy(key, method, budget).on(kernels::Stream::kCovariance);
  const int64_t samples = checked_samples(num_samples, 2);
  const Tensor rows = checked_direction(direction, logits).view(call.logits().sizes());
  return shaped_as(explained_moments(call, strategy, method, samples, rows), logits);
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "marginals_keyed", marginals, marginals_meta);
  register_kernels(library, "covariance_keyed", covariance, covariance_meta);
}

}  // namespace cmrf::ops
