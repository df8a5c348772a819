#include "csrc/torch/ops/log_partition.h"

#include "csrc/engine/log_partition.h"
#include "csrc/torch/ops/conditioning.h"

namespace cmrf::ops {
namespace {

TensorPair log_partition_meta(TensorList plan, const Tensor& logits,
                              const OptionalTensor& /*evidence*/, const Tensor& /*key*/,
                              SymInt /*num_samples*/, std::string_view /*method*/,
                              Budget /*budget*/) {
  const Tensor value = empty_for_each_row(plan, logits);
  return {value, at::empty_like(value)};
}

TensorPair log_partition(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                         const Tensor& key, SymInt num_samples, std::string_view method,
                         Budget budget) {
  const Call call(plan, logits, evidence);
  const methods::Strategy strategy = parse_strategy(key, method, budget);
  auto [value, error] = log_partition_of(call, strategy, checked_samples(num_samples, 1));
  if (!call.formula().log_weights.empty() || call.formula().multiplier.log != 0) {
    const double constant = FileWeights(call.formula()).log_offset;
    if (value.whole.empty()) {
      value.rest += constant;
    }
    for (ExactSum& whole : value.whole) {
      whole += ExactSum(constant);
    }
  }
  return {value.rounded().to(wide_type(logits)).view(call.row_shape()),
          error.to(wide_type(logits)).view(call.row_shape())};
}

}  // namespace

RowsLogPartition log_partition_of(const Call& call, const methods::Strategy& strategy,
                                  int64_t samples) {
  RowsLogPartition all{{call.empty({call.rows()})}, call.empty({call.rows()})};
  for_each_row_range(call, strategy, [&](const RowRange& range) {
    const Inputs inputs = range.call.inputs(plan_kind(*strategy.method));
    Estimate estimate =
        estimate_log_partition(range.call.backend(), inputs.view(), range.strategy, samples);
    LogWeights own{on_device_of(all.error, estimate.value), std::move(estimate.whole)};
    inputs.columns.add_log_offset(own);
    all.value.set_rows(range.first, own);
    range.of(all.error).copy_(on_device_of(all.error, estimate.variance).sqrt());
  });
  return all;
}

Tensor empty_for_each_row(TensorList plan, const Tensor& logits) {
  check_logits_shape(PlanShape(plan), logits);
  return at::empty_symint(logits.sym_sizes().slice(0, logits.dim() - 1),
                          logits.options().dtype(wide_type(logits)));
}

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "log_partition_keyed", log_partition, log_partition_meta);
}

}  // namespace cmrf::ops
