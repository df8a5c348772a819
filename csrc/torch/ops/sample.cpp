#include "csrc/torch/ops/call.h"
#include "csrc/torch/ops/conditioning.h"
#include "csrc/torch/ops/device.h"

namespace cmrf::ops {
namespace {

constexpr int64_t kStatistics = std::tuple_size_v<methods::Statistics::Numbers>;

Tensor empty_samples(TensorList plan, const Tensor& logits, const SymInt& num_samples) {
  const PlanShape plan_shape(plan);
  check_logits_shape(plan_shape, logits);
  return empty_bools(num_samples, with_last_size(logits, plan_shape.num_vars), logits);
}

TensorPair sample_meta(TensorList plan, const Tensor& logits, const OptionalTensor& /*evidence*/,
                       const Tensor& /*key*/, SymInt num_samples, std::string_view /*method*/,
                       Budget /*budget*/, SymInt /*offset*/, bool /*count_resamples*/) {
  return {empty_samples(plan, logits, num_samples), logits.new_empty({kStatistics}, at::kLong)};
}

TensorPair sample(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                  const Tensor& key, SymInt num_samples, std::string_view method, Budget budget,
                  SymInt offset, bool count_resamples) {
  const Call call(plan, logits, evidence);
  methods::Strategy strategy = parse_strategy(key, method, budget);
  strategy.counts_resamples = count_resamples;
  const int64_t samples = checked_samples(num_samples, 0);
  const int64_t first = checked_samples(offset, 0, "offset");
  checked_samples(first + samples, 0, "offset + num_samples");

  const Tensor x = empty_samples(plan, logits, samples);
  if (x.is_cpu()) {
    kernels::prefer_huge_pages(x.data_ptr(), x.nbytes());
  }
  const int num_vars = call.formula().num_vars;
  methods::Statistics statistics;
  for_each_row_range(call, strategy, [&](const RowRange& range) {
    const Tensor target = range.of(x.view({samples, call.rows(), num_vars}), 1);
    const Tensor dense = target.contiguous();
    const Inputs inputs = range.call.inputs(plan_kind(*strategy.method));
    Backend& backend = range.call.backend();
    const auto unpack = [&](const kernels::Bits& bits) {
      backend.run(kernels::Unpack{bits, num_vars, bytes_of(dense)});
    };
    statistics.add(
        methods::sample(backend, inputs.view().problem(samples, first), range.strategy, unpack));
    if (!dense.is_same(target)) {
      target.copy_(dense);
    }
  });
  const auto numbers = statistics.numbers();
  return {x, at::tensor(at::ArrayRef<int64_t>(numbers), at::kLong)
                 .to(logits.device(), at::kLong, /*non_blocking=*/true)};
}

Tensor float_sample(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                    const Tensor& key, SymInt num_samples, std::string_view method, Budget budget,
                    SymInt /*gradient_samples*/) {
  return std::get<0>(sample_keyed(plan, logits, evidence, key, std::move(num_samples), method,
                                  budget, 0, false))
      .to(logits.scalar_type());
}

Tensor coins_meta(const Tensor& logits, const Tensor& /*key*/, SymInt num_samples) {
  return empty_bools(std::move(num_samples), logits.sym_sizes(), logits);
}

Tensor coins(const Tensor& logits, const Tensor& key, SymInt num_samples) {
  check_size(logits.size(-1), 0, 0);
  const std::vector<Tensor> unconstrained =
      to_plan({.num_vars = static_cast<int>(logits.size(-1))});
  return std::get<0>(sample(unconstrained, logits, std::nullopt, key, std::move(num_samples),
                            "nelson", std::nullopt, 0, false));
}

}  // namespace

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "sample_keyed", sample, sample_meta);
  register_kernels(library, "float_sample_keyed", float_sample, float_sample);
  register_kernels(library, "coins_keyed", coins, coins_meta);
}

}  // namespace cmrf::ops
