#include "csrc/engine/log_partition.h"

#include "csrc/engine/moments.h"
#include "csrc/methods/plan/exact_parts.h"
#include "csrc/methods/run/circuit_sampler.h"

namespace cmrf {
namespace {

using kernels::Query;
using methods::RowFailure;

// As evidence. A stage has only some of the clauses, so it could not derive these pins itself.
std::vector<int8_t> implied_pins(Backend& backend, const InputsView& inputs) {
  const int64_t entries = inputs.rows * inputs.columns();
  const DeviceArray<uint8_t> pinned(backend, 2 * entries);
  methods::propagate_pins(backend, inputs.problem(1), pinned.data(), pinned.data() + entries);
  const std::vector<uint8_t> true_then_false = pinned.to_host();
  std::vector<int8_t> evidence(entries);
  for (int64_t i = 0; i < entries; ++i) {
    evidence[i] = static_cast<int8_t>(2 * true_then_false[i] + true_then_false[entries + i] - 1);
  }
  return evidence;
}

Estimate of_sampled_parts(Backend& backend, InputsView inputs, const std::vector<int>& parts,
                          const methods::Strategy& strategy, int64_t samples, double* digits) {
  std::vector<int32_t> columns;
  Ragged clauses;
  for (const int index : parts) {
    const PartPlan& part = inputs.plan->host().parts()[index];
    if (part.has_hidden()) {
      throw RowFailure(RowFailure::Cause::kHiddenVariables, 0);
    }
    columns.insert(columns.end(), part.piece().columns.begin(), part.piece().columns.end());
    append_in_columns(part.piece(), clauses);
  }
  const DeviceArray<int8_t> pins(backend, implied_pins(backend, inputs));
  inputs.evidence = pins.data();
  Estimate estimate = estimate_log_share(backend, inputs, clauses, strategy, samples);

  const DeviceArray<double> total(backend, estimate.value);
  const LevelledCircuit unconstrained(columns);
  const Uploader upload = uploader_of(backend);
  methods::query_circuit(backend, inputs.problem(1), unconstrained.view(upload),
                         Query::kLogPartition, nullptr, total.data(), digits);
  estimate.value = total.to_host();
  return estimate;
}

Estimate of_all_parts(Backend& backend, const InputsView& inputs, const ExactParts& exact,
                      const methods::Strategy& strategy, int64_t samples) {
  const MaskDigits digits(backend, inputs);
  Estimate estimate =
      exact.other_parts.empty() || inputs.rows == 0
          ? Estimate(inputs.rows)
          : of_sampled_parts(backend, inputs, exact.other_parts, strategy, samples, digits.data());
  const DeviceArray<double> total(backend, estimate.value);
  query_exactly(backend, inputs, exact.circuits, Query::kLogPartition, nullptr, total.data(),
                digits.data());
  estimate.whole = digits.to_host();
  estimate.value = total.to_host();
  return estimate;
}

}  // namespace

Estimate estimate_log_partition(Backend& backend, const InputsView& inputs,
                                const methods::Strategy& strategy, int64_t samples) {
  try {
    return of_all_parts(backend, inputs, exact_parts(*inputs.plan, *strategy.method), strategy,
                        samples);
  } catch (const RowFailure& failure) {
    if (strategy.method->circuit_use != methods::CircuitUse::kWherePossible ||
        failure.cause == RowFailure::Cause::kInfeasible) {
      throw;
    }
    const ExactParts exact = find_circuits(*inputs.plan, Effort::kFull);
    if (!exact.is_complete) {
      throw;
    }
    return of_all_parts(backend, inputs, exact, strategy, samples);
  }
}

}  // namespace cmrf
